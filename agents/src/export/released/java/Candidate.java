import java.util.ArrayList;
import java.util.List;

/** A sheep that the dog may pick, with its axes: forward is where it should go. */
final class Candidate {
    enum Reason {
        NEAREST, PREVIOUS, CALL, REAR_OF_GROUP, INNER_OF_GROUP, OUTER_OF_GROUP, WORTHWHILE, TERRITORY,
        SECTOR, TIP_OF_BRANCH, NEXT_GROUP, BYSTANDER, REAR_OF_PATCH, INNER_OF_PATCH, OUTER_OF_PATCH
    }

    static final float GROUP = 3;
    private static final float PATCH = 10;
    private static final float AT_RISK = 10;
    private static final float DETOUR = 0.8f;
    private static final int MOST = 12;

    final int sheep;
    /** Null for a sheep that is on its proper side. */
    final Cloud.Site stray;
    final Vec origin;
    final Vec forward;
    final Vec sideways;
    final boolean[] reasons = new boolean[Reason.values().length];

    private Candidate(Scene scene, int sheep, Cloud.Site stray) {
        this.sheep = sheep;
        this.stray = stray;
        origin = scene.nextSheep[sheep];
        Vec toGate = new Vec(Rules.GATE.x - Rules.side(origin) * 0.5, Rules.GATE.y).minus(origin).unit();
        forward = stray == null ? toGate.times(-1) : heading(scene, toGate);
        Vec across = forward.perpendicular();
        sideways = across.x * Rules.side(origin) < 0 ? across.times(-1) : across;
    }

    /** Leans from the gate towards the next group along the tree. */
    private Vec heading(Scene scene, Vec toGate) {
        Cloud.Site base = scene.tree.lastWithin(GROUP, stray, stray);
        Cloud.Site parent = scene.tree.parent[base.index];
        if (parent == null) {
            return toGate;
        }
        double load = (double) scene.strays.size() / scene.dogs.size();
        double gap = Math.pow(scene.tree.link[base.index], 4);
        double lean = 5 * load / (load + 10) * gap / (gap + Math.pow(2.5, 4));
        Vec leaning = toGate.plus(parent.position().minus(origin).unit().times(lean)).unit();
        return leaning.length() == 0 ? toGate : leaning;
    }

    /** Where a point is from the sheep: x is forward and y is sideways. */
    Vec locate(Vec at) {
        return new Vec(at.minus(origin).dot(forward), at.minus(origin).dot(sideways));
    }

    /** Never empty, and starts with the nearest stray if there is one. */
    static List<Candidate> offered(Scene scene, int previous) {
        Offers offers = new Offers(scene);
        Cloud strays = scene.strays;
        Cloud.Site here = scene.here;
        Cloud.Site nearest = strays.nearest(here);
        if (nearest == null) {
            offers.sheep(Reason.BYSTANDER, 0, null);
            return offers.list;
        }
        offers.stray(Reason.NEAREST, nearest);
        offers.stray(Reason.PREVIOUS, strays.where(stray -> stray.number == previous).farthestOut());
        offers.stray(Reason.CALL, scene.call);
        offers.rim(GROUP, Reason.REAR_OF_GROUP, Reason.INNER_OF_GROUP, Reason.OUTER_OF_GROUP);
        Cloud own = scene.share.size() > 0 ? scene.share : strays;
        offers.stray(Reason.WORTHWHILE, own.least(stray -> here.path(stray) * DETOUR - stray.toGate));
        offers.stray(Reason.TERRITORY, scene.territory.farthestOut());
        offers.stray(Reason.SECTOR, scene.share.farthestOut());
        offers.stray(Reason.TIP_OF_BRANCH, scene.tree.tip[scene.tree.lastWithin(GROUP, nearest, nearest).index]);
        offers.stray(Reason.NEXT_GROUP, strays.where(stray -> !nearest.isWithin(GROUP, stray)).nearest(nearest));
        Cloud.Site bystander = scene.bystanders.where(site -> site.toGate < AT_RISK).nearest(here);
        if (bystander != null && bystander.path(here) < AT_RISK && bystander.number >= scene.toMove) {
            offers.sheep(Reason.BYSTANDER, bystander.number, null);
        }
        offers.rim(PATCH, Reason.REAR_OF_PATCH, Reason.INNER_OF_PATCH, Reason.OUTER_OF_PATCH);
        return offers.list;
    }

    private static final class Offers {
        final Scene scene;
        final List<Candidate> list = new ArrayList<>();

        Offers(Scene scene) {
            this.scene = scene;
        }

        void rim(float radius, Reason rear, Reason inner, Reason outer) {
            Candidate nearest = list.get(0);
            Cloud near = scene.strays.within(radius, nearest.stray);
            stray(rear, near.least(site -> nearest.stray.along(nearest.forward, site)));
            stray(inner, near.least(site -> nearest.stray.along(nearest.sideways, site)));
            stray(outer, near.least(site -> -nearest.stray.along(nearest.sideways, site)));
        }

        void stray(Reason reason, Cloud.Site stray) {
            if (stray != null) {
                sheep(reason, stray.number, stray);
            }
        }

        void sheep(Reason reason, int sheep, Cloud.Site stray) {
            if (list.size() < MOST && list.stream().noneMatch(known -> known.sheep == sheep)) {
                list.add(new Candidate(scene, sheep, stray));
            }
            for (Candidate known : list) {
                known.reasons[reason.ordinal()] |= known.sheep == sheep;
            }
        }
    }
}
