import java.util.List;
import java.util.Random;
import sheepdog.sim.Point;

/** A learned dog: it describes a few candidate sheep to its network, which picks one and a spot. */
public class Player extends sheepdog.sim.Player {
    private boolean advanced;
    private int black;
    /** The sheep picked on the tick before, or -1. */
    private int previous = -1;
    private Stall stall;
    private Random random;

    @Override
    public void init(int nblacks, boolean mode) {
        advanced = mode;
        black = nblacks;
        previous = -1;
        stall = new Stall();
        random = new Random(id);
    }

    @Override
    public Point move(Point[] dogs, Point[] sheeps) {
        Scene scene = new Scene(copy(dogs), copy(sheeps), advanced, advanced ? black : sheeps.length, id - 1);
        List<Candidate> candidates = Candidate.offered(scene, previous);
        float[][] slots = new float[candidates.size()][];
        for (int slot = 0; slot < slots.length; slot++) {
            slots[slot] = Observation.ofSheep(scene, candidates.get(slot));
        }
        float[] dog = Observation.ofDog(scene, candidates.get(0));
        Network network = new Network(dog, slots, stall.update(scene) ? random : null);

        Vec here = scene.dogPositions[scene.self];
        Vec next;
        if (Network.PICKS_SHEEP) {
            Candidate picked = candidates.get(network.picked);
            previous = picked.sheep;
            next = Moves.toSpot(here, picked, network);
        } else {
            next = Moves.raw(here, new Vec(network.step(0), network.step(1)));
        }
        next = Moves.offSheep(here, next, scene.nextSheep);
        return new Point(next.x, next.y);
    }

    private static Vec[] copy(Point[] points) {
        Vec[] copies = new Vec[points.length];
        for (int at = 0; at < points.length; at++) {
            copies[at] = new Vec(points[at].x, points[at].y);
        }
        return copies;
    }
}
