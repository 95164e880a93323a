import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;

/** One pass through the network: it points at a candidate, then says where to stand. */
final class Network {
    enum Role { SHEEP, CONTEXT, QUERY, HEAD, ACTION }

    /** False for a dog of raw moves. */
    static final boolean PICKS_SHEEP = Arrays.stream(Weights.LAYERS).anyMatch(layer -> layer.role == Role.QUERY);

    final int picked;
    /** The logits of the angles, then of the distances; or a raw move's mean and log standard deviation by axis. */
    final float[] outputs;
    /** Draws the choices; null to take the likeliest. */
    private final Random random;

    Network(float[] dog, float[][] slots, Random random) {
        this.random = random;
        float[][] sheep = new float[slots.length][];
        for (int slot = 0; slot < slots.length; slot++) {
            sheep[slot] = apply(Role.SHEEP, slots[slot]);
        }
        float[] mean = new float[sheep[0].length];
        for (float[] encoding : sheep) {
            for (int at = 0; at < mean.length; at++) {
                mean[at] += encoding[at] / sheep.length;
            }
        }
        float[] context = apply(Role.CONTEXT, join(join(dog, mean), sheep[0]));

        float[] scores = new float[slots.length];
        if (PICKS_SHEEP) {
            float[] query = apply(Role.QUERY, context);
            for (int slot = 0; slot < slots.length; slot++) {
                for (int at = 0; at < query.length; at++) {
                    scores[slot] += query[at] * sheep[slot][at];
                }
            }
        }
        picked = choose(scores, 0, scores.length);
        outputs = apply(Role.ACTION, apply(Role.HEAD, join(slots[picked], context)));
    }

    /** One of a range of logits, counted from its start. Gumbel noise makes the highest a fair draw. */
    int choose(float[] logits, int start, int end) {
        int best = start;
        double highest = Double.NEGATIVE_INFINITY;
        for (int at = start; at < end; at++) {
            double logit = logits[at] - (random == null ? 0 : Math.log(-Math.log(random.nextDouble())));
            if (logit > highest) {
                highest = logit;
                best = at;
            }
        }
        return best - start;
    }

    /** A raw move along axis 0 or 1. */
    double step(int axis) {
        double deviation = Math.exp(Math.max(-4, Math.min(outputs[2 * axis + 1], 1)));
        return outputs[2 * axis] + (random == null ? 0 : deviation * random.nextGaussian());
    }

    private static float[] apply(Role role, float[] input) {
        float[] value = input;
        for (Layer layer : Weights.LAYERS) {
            if (layer.role == role) {
                value = layer.apply(value);
            }
        }
        return value;
    }

    private static float[] join(float[] front, float[] back) {
        float[] joined = Arrays.copyOf(front, front.length + back.length);
        System.arraycopy(back, 0, joined, front.length, back.length);
        return joined;
    }

    static final class Layer {
        final Role role;
        /** A row for each input, then a row of biases. */
        private final float[][] rows;

        Layer(Role role, int inputs, int outputs, String... base64) {
            this.role = role;
            rows = new float[inputs + 1][outputs];
            ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(String.join("", base64)));
            for (float[] row : rows) {
                for (int at = 0; at < outputs; at++) {
                    row[at] = bytes.getFloat();
                }
            }
        }

        float[] apply(float[] input) {
            float[] output = rows[rows.length - 1].clone();
            for (int from = 0; from < input.length; from++) {
                for (int to = 0; to < output.length; to++) {
                    output[to] += input[from] * rows[from][to];
                }
            }
            if (role != Role.QUERY && role != Role.ACTION) {
                for (int to = 0; to < output.length; to++) {
                    output[to] = Math.max(output[to], 0);
                }
            }
            return output;
        }
    }
}
