/** Notices that the work left has long been at no new low, as when a dog runs in a circle. */
final class Stall {
    private static final int PATIENCE = 60;
    private static final float PROGRESS = 0.5f;

    private float leastWork = Float.POSITIVE_INFINITY;
    private int ticksSince;

    boolean update(Scene scene) {
        float work = scene.tree.length + scene.strays.size();
        if (work < leastWork - PROGRESS) {
            leastWork = work;
            ticksSince = 0;
        }
        return ++ticksSince > PATIENCE;
    }
}
