import java.util.Arrays;

/** Observation v1: the numbers that describe the dog and each candidate, in the network's order. */
final class Observation {
    private static final float HUDDLE = 1.5f;
    private static final float GROUP = Candidate.GROUP;
    private static final float SURROUNDINGS = 12;
    private static final float COMPANY = 4;
    /** The cosine of half the angle of a sheep's sector, seen from the gate. */
    private static final float SECTOR = 0.96f;

    private final Scene scene;
    private final Candidate sheep;
    private final Cloud.Site site;
    private final float[] numbers = new float[128];
    private int count;

    private Observation(Scene scene, Candidate sheep) {
        this.scene = scene;
        this.sheep = sheep;
        site = new Cloud.Site(sheep.origin);
    }

    static float[] ofDog(Scene scene, Candidate nearest) {
        Observation row = new Observation(scene, nearest);
        Vec at = scene.dogPositions[scene.self];
        double dogs = scene.dogs.size();
        double strays = scene.strays.size();
        double toGate = scene.strays.sites.stream().mapToDouble(stray -> stray.toGate).sum();
        row.add((scene.self + 0.5) / dogs, Math.log(dogs) / 3, flag(scene.advanced), Rules.side(at));
        row.add(scene.here.toGate / 50, Math.log1p(strays) / 3, Math.log1p(strays / dogs) / 2);
        row.add(Math.log1p(scene.tree.length / dogs / 10) / 2, Math.log1p(toGate / dogs / 10) / 3);
        row.add(scene.farthest / 50, Math.log1p(scene.toMove) / 3);
        if (scene.call == null) {
            row.add(1, 0, 0);
        } else {
            row.add(0, scene.call.path(scene.here) / 30, scene.call.toGate / 30);
        }
        row.add(many(scene.dogs.within(COMPANY, scene.here).size() - 1, 1));
        row.squashed(Rules.GATE.minus(at), 10);
        row.squashed(nearest.origin.minus(at), 2);
        row.add(nearest.forward.x, nearest.forward.y);
        return Arrays.copyOf(row.numbers, row.count);
    }

    static float[] ofSheep(Scene scene, Candidate sheep) {
        Observation slot = new Observation(scene, sheep);
        slot.add(1);
        for (boolean reason : sheep.reasons) {
            slot.add(flag(reason));
        }
        Vec before = sheep.locate(scene.sheep[sheep.sheep]);
        slot.add(flag(sheep.sheep >= scene.toMove), -before.x, -before.y);
        slot.ground();
        slot.dogs();
        slot.neighbours();
        slot.way();
        slot.bystanders();
        return Arrays.copyOf(slot.numbers, slot.count);
    }

    private void ground() {
        add(site.toGate / 50, closeness(site.toGate, 3), closeness(Math.max(0, scene.farthest - site.toGate), 8));
        add(closeness(Math.abs(site.x), 2), closeness(50 - Math.max(Math.abs(site.x), Math.abs(site.y)), 2));
        add(Math.abs(sheep.forward.x));
        squashed(sheep.locate(Rules.GATE), 2);
    }

    private void dogs() {
        Vec own = scene.dogPositions[scene.self];
        float path = scene.here.path(site);
        squashed(sheep.locate(own), 2);
        squashed(sheep.locate(own), 15);
        add(closeness(path, 6), flag(Rules.oppositeSides(own, sheep.origin)));
        Cloud.Site rival = scene.dogs.where(dog -> dog != scene.here).nearest(site);
        if (rival == null) {
            skip(5);
            return;
        }
        beacon(rival, 4);
        add(closeness(rival.path(site), 6), many(scene.dogs.within(path * 0.999f, site).size(), 1.5));
        add(many(behind(scene.dogs), 1.5));
    }

    private void neighbours() {
        for (float radius : new float[] {HUDDLE, GROUP, SURROUNDINGS}) {
            gathering(scene.strays, site, radius);
        }
        Cloud group = scene.strays.within(GROUP, site);
        for (Vec axis : new Vec[] {sheep.forward, sheep.sideways}) {
            float least = 0;
            float most = 0;
            for (Cloud.Site member : group.sites) {
                least = Math.min(least, site.along(axis, member));
                most = Math.max(most, site.along(axis, member));
            }
            add(-least / 2, most / 2);
        }
        Cloud others = scene.strays.where(stray -> !site.isWithin(GROUP, stray));
        beacon(others.where(stray -> stray.toGate < site.toGate).nearest(site), 10);
        beacon(others.where(stray -> stray.toGate > site.toGate).nearest(site), 10);
        add(many(behind(scene.strays), 3));
    }

    /** The way along the spanning tree to the gate, and what hangs behind the sheep. */
    private void way() {
        if (sheep.stray == null) {
            skip(7);
            return;
        }
        Tree tree = scene.tree;
        Cloud.Site base = tree.lastWithin(GROUP, site, sheep.stray);
        for (Cloud.Site last : new Cloud.Site[] {base, tree.lastWithin(SURROUNDINGS, site, base)}) {
            Cloud.Site next = tree.parent[last.index];
            squashed(sheep.locate(next == null ? Rules.GATE : next.position()), 6);
        }
        add(many(tree.depth[sheep.stray.index], 4), many(tree.depth[base.index], 10), many(tree.load[base.index], 40));
    }

    private void bystanders() {
        if (scene.bystanders.size() == 0) {
            skip(5);
            return;
        }
        beacon(scene.bystanders.where(other -> !site.isWithin(1e-3f, other)).nearest(site), 3);
        Vec ahead = sheep.origin.plus(sheep.forward.times(Math.min(site.toGate / 2, GROUP)));
        gathering(scene.bystanders, new Cloud.Site(ahead), GROUP);
    }

    private int behind(Cloud cloud) {
        return cloud.where(other -> other.toGate > site.toGate
                && other.x * site.x + other.y * site.y > other.toGate * (site.toGate * SECTOR)).size();
    }

    private void gathering(Cloud cloud, Cloud.Site around, float radius) {
        Cloud near = cloud.within(radius, around);
        add(many(near.size(), 3 + radius));
        squashed(sheep.locate(near.centre(around)), radius / 3);
    }

    /** A direction that fades with distance, so that far away is like not being there. */
    private void beacon(Cloud.Site other, double scale) {
        Vec offset = other == null ? Vec.ZERO : sheep.locate(other.position());
        double strength = 3 * scale / (scale * scale + offset.dot(offset));
        add(offset.x * strength, offset.y * strength);
    }

    private void squashed(Vec offset, double scale) {
        double factor = 2 / (scale + offset.length());
        add(offset.x * factor, offset.y * factor);
    }

    private void add(double... values) {
        for (double value : values) {
            numbers[count++] = (float) value;
        }
    }

    private void skip(int zeros) {
        count += zeros;
    }

    private static double closeness(double distance, double scale) {
        return 2 * scale / (scale + distance);
    }

    private static double many(double amount, double scale) {
        return 2 * amount / (scale + amount);
    }

    private static double flag(boolean on) {
        return on ? 1 : 0;
    }
}
