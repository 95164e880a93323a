package sheepdog.sim;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.util.StringTokenizer;

/** Runs the player class named by its argument as one dog, speaking protocol 1. */
public final class Adapter {
    public static void main(String[] arguments) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        PrintStream out = System.out;
        // The player gets neither end of the protocol.
        System.setOut(System.err);
        System.setIn(new ByteArrayInputStream(new byte[0]));
        int status = 0;
        try {
            Player player = start(arguments[0], in.readLine());
            out.println("{\"protocol\":1}");
            for (String view = in.readLine(); view != null; view = in.readLine()) {
                out.println("{\"tick\":" + number(view, "tick") + ",\"move\":" + move(player, view) + "}");
            }
        } catch (Throwable fatal) {
            fatal.printStackTrace();
            status = 1;
        }
        // The player may have started threads that never end.
        Runtime.getRuntime().halt(status);
    }

    private static Player start(String name, String start) throws ReflectiveOperationException {
        Constructor<? extends Player> constructor =
                Class.forName(name).asSubclass(Player.class).getDeclaredConstructor();
        constructor.setAccessible(true);
        Player player = constructor.newInstance();
        player.id = number(start, "id");
        try {
            player.init(number(start, "black"), after(start, "task").startsWith("\"advanced\""));
        } catch (Throwable thrown) {
            thrown.printStackTrace();
        }
        return player;
    }

    /** The player's next position as JSON; null, an illegal move, if it has none or throws. */
    private static String move(Player player, String view) {
        Point[] dogs = points(view, "dogs");
        Point[] sheep = points(view, "sheep");
        try {
            Point next = player.move(dogs, sheep);
            if (next != null && Double.isFinite(next.x) && Double.isFinite(next.y)) {
                return "[" + next.x + "," + next.y + "]";
            }
        } catch (Throwable thrown) {
            thrown.printStackTrace();
        }
        return "null";
    }

    // The field writes JSON without spaces, and this ships with it, so no full parser is needed.
    private static String after(String line, String key) {
        String label = "\"" + key + "\":";
        return line.substring(line.indexOf(label) + label.length());
    }

    private static int number(String line, String key) {
        return Integer.parseInt(new StringTokenizer(after(line, key), ",}").nextToken());
    }

    private static Point[] points(String line, String key) {
        String rest = after(line, key);
        StringTokenizer numbers = new StringTokenizer(rest.substring(0, rest.indexOf("]]")), "[],");
        Point[] points = new Point[numbers.countTokens() / 2];
        for (int at = 0; at < points.length; at++) {
            points[at] = new Point(Double.parseDouble(numbers.nextToken()), Double.parseDouble(numbers.nextToken()));
        }
        return points;
    }
}
