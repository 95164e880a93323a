import java.util.ArrayList;
import java.util.List;

/** The minimum spanning tree of the strays and the gate. Arrays are by a stray's index. */
final class Tree {
    /** Null for a stray that is linked straight to the gate. */
    final Cloud.Site[] parent;
    final float[] link;
    /** The length of all links beyond a stray, of the longest way out from it, and that way's end. */
    final float[] load;
    final float[] depth;
    final Cloud.Site[] tip;
    float length;

    Tree(Cloud strays) {
        int count = strays.size();
        parent = new Cloud.Site[count];
        link = new float[count];
        load = new float[count];
        depth = new float[count];
        tip = strays.sites.toArray(new Cloud.Site[count]);

        List<Cloud.Site> order = linkByPrim(strays);
        for (int at = count - 1; at >= 0; at--) {
            int child = order.get(at).index;
            if (parent[child] == null) {
                length += link[child] + load[child];
                continue;
            }
            int above = parent[child].index;
            load[above] += link[child] + load[child];
            if (link[child] + depth[child] > depth[above]) {
                depth[above] = link[child] + depth[child];
                tip[above] = tip[child];
            }
        }
    }

    /** Returns the strays, each after its parent. */
    private List<Cloud.Site> linkByPrim(Cloud strays) {
        Cloud.Site[] outside = strays.sites.toArray(new Cloud.Site[0]);
        float[] squared = new float[outside.length];
        for (Cloud.Site stray : outside) {
            squared[stray.index] = stray.toGate * stray.toGate;
        }
        List<Cloud.Site> order = new ArrayList<>();
        Cloud.Site joined = null;
        for (int left = outside.length; left > 0; left--) {
            int next = 0;
            for (int seat = 0; seat < left; seat++) {
                int index = outside[seat].index;
                float offered = (joined == null ? Scene.GATE : joined).pathSquared(outside[seat]);
                if (offered < squared[index]) {
                    squared[index] = offered;
                    parent[index] = joined;
                }
                if (squared[index] < squared[outside[next].index]) {
                    next = seat;
                }
            }
            joined = outside[next];
            outside[next] = outside[left - 1];
            link[joined.index] = (float) Math.sqrt(squared[joined.index]);
            order.add(joined);
        }
        return order;
    }

    /** The last stray on the way to the gate before the way leaves a circle. */
    Cloud.Site lastWithin(float radius, Cloud.Site centre, Cloud.Site start) {
        Cloud.Site last = start;
        while (parent[last.index] != null && centre.straightSquared(parent[last.index]) < radius * radius) {
            last = parent[last.index];
        }
        return last;
    }
}
