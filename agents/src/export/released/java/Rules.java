/** The game's rules, as far as a dog needs them to foresee the sheep and to move legally. */
final class Rules {
    static final double SIZE = 100;
    static final double FENCE = 50;
    static final double GATE_LOW = 49;
    static final double GATE_HIGH = 51;
    static final Vec GATE = new Vec(FENCE, 50);
    static final double DOG_SPEED = 2;

    /** Where the sheep will be after this tick, which no dog can change any more. */
    static Vec[] nextSheep(Vec[] dogs, Vec[] sheep) {
        Vec[] pushes = pushes(sheep);
        Vec[] next = new Vec[sheep.length];
        for (int at = 0; at < sheep.length; at++) {
            next[at] = bounce(sheep[at], fear(sheep[at], dogs).plus(pushes[at].unit().times(0.05)));
        }
        return next;
    }

    private static Vec fear(Vec sheep, Vec[] dogs) {
        double closest = 10;
        Vec away = Vec.ZERO;
        for (Vec dog : dogs) {
            double distance = sheep.distance(dog);
            if (distance > 0 && distance < closest) {
                closest = distance;
                away = sheep.minus(dog);
            }
        }
        return away.unit().times(closest < 2 ? 1.0 : 0.1);
    }

    /** For each sheep, the sum of the unit vectors from those that crowd it, in their order. */
    private static Vec[] pushes(Vec[] sheep) {
        Vec[] sums = new Vec[sheep.length];
        for (int first = 0; first < sheep.length; first++) {
            sums[first] = Vec.ZERO;
            for (int second = 0; second < first; second++) {
                double dx = sheep[first].x - sheep[second].x;
                double dy = sheep[first].y - sheep[second].y;
                if (dx * dx + dy * dy < 1) {
                    Vec push = new Vec(dx, dy).unit();
                    sums[first] = sums[first].plus(push);
                    sums[second] = sums[second].minus(push);
                }
            }
        }
        return sums;
    }

    private static Vec bounce(Vec from, Vec step) {
        Vec to = from.plus(step);
        double x = to.x;
        if (blocked(from, to)) {
            x = SIZE - x;
        } else if (onFence(to)) {
            x = from.x < FENCE ? Math.nextDown(FENCE) : Math.nextUp(FENCE);
        }
        return new Vec(mirror(x), mirror(to.y));
    }

    private static double mirror(double value) {
        return value < 0 ? -value : value > SIZE ? 2 * SIZE - value : value;
    }

    static boolean isLegal(Vec from, Vec to) {
        return inField(to) && from.distance(to) <= DOG_SPEED && !onFence(to) && !blocked(from, to);
    }

    static boolean inField(Vec at) {
        return at.x >= 0 && at.x <= SIZE && at.y >= 0 && at.y <= SIZE;
    }

    static boolean onFence(Vec at) {
        return at.x == FENCE && !inGate(at.y);
    }

    static boolean blocked(Vec from, Vec to) {
        return oppositeSides(from, to) && !inGate(crossing(from, to));
    }

    static boolean oppositeSides(Vec a, Vec b) {
        return (a.x - FENCE) * (b.x - FENCE) < 0;
    }

    static double crossing(Vec from, Vec to) {
        return (to.y - from.y) / (to.x - from.x) * (FENCE - from.x) + from.y;
    }

    /** 1 on the sheep's home side, and -1 beyond the fence. */
    static double side(Vec at) {
        return at.x < FENCE ? -1 : 1;
    }

    private static boolean inGate(double y) {
        return y >= GATE_LOW && y <= GATE_HIGH;
    }
}
