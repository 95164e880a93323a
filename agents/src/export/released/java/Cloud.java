import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** A set of animals. Distances are straight on one side of the fence, and by the gate otherwise. */
final class Cloud {
    /** An animal or a point, measured from the gate in the floats that the dog was trained on. */
    static final class Site {
        /** Its number in the field, and its index in its cloud. */
        final int number;
        final int index;
        final float x;
        final float y;
        final float toGate;

        Site(Vec at, int number, int index) {
            this.number = number;
            this.index = index;
            x = (float) (at.x - Rules.GATE.x);
            y = (float) (at.y - Rules.GATE.y);
            toGate = (float) Math.sqrt(x * x + y * y);
        }

        Site(Vec at) {
            this(at, -1, -1);
        }

        Vec position() {
            return Rules.GATE.plus(new Vec(x, y));
        }

        float straightSquared(Site other) {
            return (other.x - x) * (other.x - x) + (other.y - y) * (other.y - y);
        }

        float pathSquared(Site other) {
            return x * other.x < 0 ? (toGate + other.toGate) * (toGate + other.toGate) : straightSquared(other);
        }

        float path(Site other) {
            return (float) Math.sqrt(pathSquared(other));
        }

        boolean isWithin(float radius, Site other) {
            return pathSquared(other) < radius * radius;
        }

        /** How far the other is from here along an axis. */
        float along(Vec axis, Site other) {
            return (other.x - x) * (float) axis.x + (other.y - y) * (float) axis.y;
        }
    }

    final List<Site> sites = new ArrayList<>();

    void add(int number, Vec at) {
        sites.add(new Site(at, number, sites.size()));
    }

    Cloud where(Predicate<Site> wanted) {
        Cloud part = new Cloud();
        for (Site site : sites) {
            if (wanted.test(site)) {
                part.sites.add(site);
            }
        }
        return part;
    }

    Cloud within(float radius, Site from) {
        return where(site -> from.isWithin(radius, site));
    }

    /** The first of those with the least cost, or null if there are none. */
    Site least(ToDoubleFunction<Site> cost) {
        Site best = null;
        double least = Double.POSITIVE_INFINITY;
        for (Site site : sites) {
            double value = cost.applyAsDouble(site);
            if (value < least) {
                least = value;
                best = site;
            }
        }
        return best;
    }

    Site nearest(Site from) {
        return least(from::pathSquared);
    }

    Site farthestOut() {
        return least(site -> -site.toGate);
    }

    /** Their mean position, or the given one if there are none. */
    Vec centre(Site from) {
        float dx = 0;
        float dy = 0;
        for (Site site : sites) {
            dx += site.x - from.x;
            dy += site.y - from.y;
        }
        float share = 1f / Math.max(1, size());
        return Rules.GATE.plus(new Vec(from.x + dx * share, from.y + dy * share));
    }

    int size() {
        return sites.size();
    }
}
