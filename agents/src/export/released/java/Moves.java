/** Turns the network's choice into a legal move. */
final class Moves {
    private static final double[] ANGLES = {0, 8, -8, 18, -18, 32, -32, 50, -50, 75, -75, 105, -105, 145, -145};
    /** One more choice follows these: to wait. */
    private static final double[] DISTANCES = {0.7, 0.25, 1.4, 1.95, 2.3, 6};
    /** A move scaled to exactly the dog's speed often rounds to just over it. */
    private static final double STRIDE = Rules.DOG_SPEED - 1e-9;
    private static final double CLEARANCE = 1e-3;

    static Vec toSpot(Vec dog, Candidate sheep, Network network) {
        float[] logits = network.outputs;
        int distance = network.choose(logits, ANGLES.length, logits.length);
        if (distance == DISTANCES.length) {
            return dog;
        }
        double angle = ANGLES[network.choose(logits, 0, ANGLES.length)] * (Math.PI / 180);
        Vec offset = sheep.sideways.times(Math.sin(angle)).minus(sheep.forward.times(Math.cos(angle)));
        Vec spot = sheep.origin.plus(offset.times(DISTANCES[distance]));
        if (!Rules.inField(spot)) {
            double[] x = fit(sheep.origin.x, spot.x);
            double[] y = fit(sheep.origin.y, spot.y);
            spot = sheep.origin.plus(new Vec(x[0], y[0]).times(Math.min(x[1], y[1])));
        }
        boolean outOfReach = Rules.oppositeSides(spot, sheep.origin) && Rules.blocked(dog, spot);
        return towards(dog, outOfReach ? onSideOf(sheep.origin, spot) : spot);
    }

    static Vec raw(Vec dog, Vec step) {
        Vec wanted = inside(dog.plus(shortened(step)));
        boolean stopped = Rules.blocked(dog, wanted) || Rules.onFence(wanted);
        return orStay(dog, stopped ? onSideOf(dog, wanted) : wanted);
    }

    /** The course's simulator crashes if every dog is exactly on one sheep, so none ever is. */
    static Vec offSheep(Vec dog, Vec wanted, Vec[] nextSheep) {
        for (Vec sheep : nextSheep) {
            if (sheep.distance(wanted) == 0) {
                Vec inward = new Vec(Rules.FENCE + 25 * Rules.side(wanted), 50.5).minus(wanted);
                return orStay(dog, wanted.plus(inward.unit().times(1e-10)));
            }
        }
        return wanted;
    }

    /** An offset along one axis, and how much of it fits. Right at a fence, it is mirrored. */
    private static double[] fit(double sheep, double spot) {
        double room = clamp(spot, 0, Rules.SIZE) - sheep;
        double offset = spot - sheep;
        if (room == offset) {
            return new double[] {offset, 1};
        }
        return Math.abs(room) < CLEARANCE ? new double[] {-offset, 1} : new double[] {offset, room / offset};
    }

    private static Vec towards(Vec dog, Vec spot) {
        Vec target = inside(spot);
        if (Rules.onFence(target)) {
            target = onSideOf(dog, target);
        }
        if (!Rules.oppositeSides(dog, target)) {
            return orStay(dog, dog.plus(shortened(target.minus(dog))));
        }
        double y = clamp(Rules.crossing(dog, target), Rules.GATE_LOW + CLEARANCE, Rules.GATE_HIGH - CLEARANCE);
        Vec opening = new Vec(Rules.FENCE, y);
        double leftToRun = dog.distance(opening) + opening.distance(target);
        return orStay(dog, dog.plus(opening.minus(dog).unit().times(Math.min(leftToRun, STRIDE))));
    }

    private static Vec shortened(Vec step) {
        return step.length() > STRIDE ? step.times(STRIDE / step.length()) : step;
    }

    private static Vec inside(Vec at) {
        return new Vec(clamp(at.x, 0, Rules.SIZE), clamp(at.y, 0, Rules.SIZE));
    }

    private static Vec onSideOf(Vec anchor, Vec at) {
        return new Vec(Rules.FENCE + Rules.side(anchor) * CLEARANCE, at.y);
    }

    private static Vec orStay(Vec dog, Vec wanted) {
        return Rules.isLegal(dog, wanted) ? wanted : dog;
    }

    private static double clamp(double value, double least, double most) {
        return Math.max(least, Math.min(value, most));
    }
}
