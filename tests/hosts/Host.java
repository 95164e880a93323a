import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import sheepdog.sim.Player;
import sheepdog.sim.Point;

/**
 * Runs sheepdog.rex.Player from the folder given, with a class loader for each dog.
 *
 * <p>It reads doubles: the tick, the black sheep (or -1), the numbers of dogs and sheep, then their
 * positions. It answers with each dog's position and the seconds that its move took.
 */
public class Host {
    public static void main(String[] args) throws Exception {
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(System.out));
        URL[] folder = {new File(args[0]).toURI().toURL()};
        Player[] players = {};
        try {
            while (true) {
                boolean starts = in.readDouble() == 0;
                int black = (int) in.readDouble();
                int dogCount = (int) in.readDouble();
                int sheepCount = (int) in.readDouble();
                Point[] dogs = points(in, dogCount);
                Point[] sheep = points(in, sheepCount);
                if (starts) {
                    players = new Player[dogCount];
                    for (int dog = 0; dog < dogCount; dog++) {
                        Class<?> type = new URLClassLoader(folder).loadClass("sheepdog.rex.Player");
                        players[dog] = (Player) type.getConstructor().newInstance();
                        players[dog].id = dog + 1;
                        players[dog].init(Math.max(black, 0), black >= 0);
                    }
                }
                for (Player player : players) {
                    long started = System.nanoTime();
                    Point next = player.move(dogs, sheep);
                    out.writeDouble(next.x);
                    out.writeDouble(next.y);
                    out.writeDouble((System.nanoTime() - started) / 1e9);
                }
                out.flush();
            }
        } catch (EOFException done) {
            out.close();
        }
    }

    private static Point[] points(DataInputStream in, int count) throws Exception {
        Point[] points = new Point[count];
        for (int at = 0; at < count; at++) {
            points[at] = new Point(in.readDouble(), in.readDouble());
        }
        return points;
    }
}
