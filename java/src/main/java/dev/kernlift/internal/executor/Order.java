package dev.kernlift.internal.executor;

/** The order in which a thread goes through a grid: the dimensions from the innermost loop to the outermost. */
public enum Order {
    // Between equals the earlier wins, so the middle dimension is 1 where it can be.
    XYZ(0, 1), XZY(0, 2), YXZ(1, 0), YZX(1, 2), ZYX(2, 1), ZXY(2, 0);

    private static final Order[] ALL = values();

    private final int inner;
    private final int middle;

    Order(int inner, int middle) {
        this.inner = inner;
        this.middle = middle;
    }

    /** The order in which a dimension lies further in the less it costs. */
    static Order byCost(long[] costs) {
        Order best = XYZ;
        for (Order order : ALL) {
            long gain = costs[best.inner] - costs[order.inner];
            best = gain > 0 || gain == 0 && costs[order.middle] < costs[best.middle] ? order : best;
        }
        return best;
    }

    /** The order that goes through a grid as this one does, with the dimensions of size 1 outermost. */
    public Order suitedTo(Grid grid) {
        long[] places = new long[3];
        places[middle] = 1;
        places[outer()] = 2;
        for (int dimension = 0; dimension < places.length; dimension++) {
            places[dimension] = grid.globalSize(dimension) > 1 ? places[dimension] : places.length;
        }
        return byCost(places);
    }

    public int inner() {
        return inner;
    }

    public int middle() {
        return middle;
    }

    public int outer() {
        return 3 - inner - middle;
    }
}
