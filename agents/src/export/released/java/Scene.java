import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The field as it will be after this tick, and this dog's part in ways of dividing the strays. */
final class Scene {
    static final Cloud.Site GATE = new Cloud.Site(Rules.GATE);
    private static final float HANDFUL = 1.5f;
    private static final float GRIP = 3;

    final Vec[] dogPositions;
    final Vec[] sheep;
    final Vec[] nextSheep;
    final boolean advanced;
    /** The first this many sheep have to cross. */
    final int toMove;
    final int self;
    final Cloud.Site here;
    final Cloud dogs = new Cloud();
    /** Sheep on the wrong side, and in the advanced task those on the proper one. */
    final Cloud strays = new Cloud();
    final Cloud bystanders = new Cloud();
    final Tree tree;
    final float farthest;
    /** The strays to which this is the closest dog, its share by angle, and the one that called it. */
    final Cloud territory;
    final Cloud share = new Cloud();
    final Cloud.Site call;

    Scene(Vec[] dogPositions, Vec[] sheep, boolean advanced, int toMove, int self) {
        this.dogPositions = dogPositions;
        this.sheep = sheep;
        this.advanced = advanced;
        this.toMove = toMove;
        this.self = self;
        nextSheep = Rules.nextSheep(dogPositions, sheep);
        for (int dog = 0; dog < dogPositions.length; dog++) {
            dogs.add(dog, dogPositions[dog]);
        }
        for (int number = 0; number < sheep.length; number++) {
            Vec at = nextSheep[number];
            if (number < toMove ? at.x > Rules.FENCE : at.x < Rules.FENCE) {
                strays.add(number, at);
            } else if (advanced) {
                bystanders.add(number, at);
            }
        }
        here = dogs.sites.get(self);
        tree = new Tree(strays);
        farthest = strays.size() == 0 ? 0 : strays.farthestOut().toGate;
        territory = strays.where(stray -> dogs.nearest(stray) == here);
        findShare();
        call = findCall();
    }

    /** Strays are split equally by angle, but one in a dog's grip stays with that dog. */
    private void findShare() {
        int count = strays.size();
        if (dogs.size() == 1 || count == 0) {
            share.sites.addAll(strays.sites);
            return;
        }
        List<Cloud.Site> byAngle = new ArrayList<>(strays.sites);
        byAngle.sort(Comparator.comparingDouble(site -> 2 + site.y / (Math.abs(site.x) + Math.abs(site.y))));
        int start = self * count / dogs.size();
        for (Cloud.Site stray : byAngle.subList(start, Math.max((self + 1) * count / dogs.size(), start + 1))) {
            if (dogs.nearest(stray).path(stray) >= GRIP) {
                share.sites.add(stray);
            }
        }
        share.sites.addAll(territory.where(stray -> here.path(stray) < GRIP).sites);
    }

    /**
     * Strays, farthest out first, each call the nearest free dog. At first that dog answers for all
     * strays on its way to the gate; dogs left over then go to any stray that has none beside it.
     */
    private Cloud.Site findCall() {
        Cloud free = dogs.where(dog -> true);
        Cloud unattended = strays;
        for (boolean wholeWay : new boolean[] {true, false}) {
            Cloud waiting = unattended;
            while (waiting.size() > 0) {
                Cloud.Site stray = waiting.farthestOut();
                Cloud.Site dog = free.nearest(stray);
                if (dog == here) {
                    return stray;
                }
                free.sites.remove(dog);
                unattended = clearOf(unattended, stray, 0, HANDFUL);
                waiting = wholeWay ? clearOf(waiting, stray, stray.toGate, HANDFUL + 60f / dogs.size()) : unattended;
            }
        }
        return null;
    }

    private static Cloud clearOf(Cloud cloud, Cloud.Site from, float reach, float width) {
        Vec inward = new Vec(from.x, from.y).unit().times(-1);
        Vec across = inward.perpendicular();
        return cloud.where(site -> {
            float ahead = from.along(inward, site);
            float aside = from.along(across, site);
            float beyond = ahead - Math.min(Math.max(ahead, 0), reach);
            return beyond * beyond + aside * aside >= width * width;
        });
    }
}
