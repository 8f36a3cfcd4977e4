package dev.kernlift.internal.batch;

import dev.kernlift.internal.interpreter.Promise;
import java.util.function.Consumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleSupplier;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntConsumer;

/**
 * An expression over the results of reductions, which Java or a device can work out. A float is held as a double.
 * Each operation on floats is exact to twice their precision and more, so rounding its result gives the float's own.
 */
abstract class Lazy implements Promise, DoubleSupplier {
    /** A longer one is waited for, so that a sum over a loop's turns does not become a new kernel at each. */
    private static final int MOST_NODES = 24;

    /** The descriptor of its value. */
    final char type;
    /** The cell in which a launch has been told to leave its value, or null. */
    Cell evaluated;
    /** How often launches had been taken back by then. */
    long evaluatedAfter;
    private final int nodes;

    /** The one element of an array that a launch fills. */
    abstract static class Cell extends Lazy {
        /** Whether Java's array has the value. */
        boolean isHome;

        Cell(char type) {
            super(type, 1);
        }

        abstract Object array();

        @Override
        final void forEachCell(Consumer<Cell> use) {
            use.accept(this);
        }

        @Override
        public final boolean isKnown() {
            return isHome;
        }
    }

    private static final class DoubleCell extends Cell {
        private final double[] result;

        DoubleCell(double[] result) {
            super('D');
            this.result = result;
        }

        @Override
        Object array() {
            return result;
        }

        @Override
        public double getAsDouble() {
            return Double.isNaN(result[0]) ? Double.NaN : result[0];
        }
    }

    private static final class LongCell extends Cell {
        private final long[] result;

        LongCell(long[] result) {
            super('J');
            this.result = result;
        }

        @Override
        Object array() {
            return result;
        }

        @Override
        public double getAsDouble() {
            return result[0];
        }

        @Override
        IntConsumer storeIn(Object array, int index) {
            long[] longs = (long[]) array;
            return item -> longs[index] = result[0];
        }

        @Override
        Object box() {
            return result[0];
        }
    }

    private static final class Constant extends Lazy {
        private final double value;

        Constant(double value) {
            super('D', 1);
            this.value = value;
        }

        @Override
        public double getAsDouble() {
            return value;
        }

        @Override
        void forEachCell(Consumer<Cell> use) {
        }

        @Override
        public boolean isKnown() {
            return true;
        }
    }

    private static final class Unary extends Lazy {
        private final DoubleUnaryOperator operator;
        private final Lazy operand;

        Unary(char type, DoubleUnaryOperator operator, Lazy operand) {
            super(type, operand.nodes + 1);
            this.operator = operator;
            this.operand = operand;
        }

        @Override
        public double getAsDouble() {
            return operator.applyAsDouble(operand.getAsDouble());
        }

        @Override
        void forEachCell(Consumer<Cell> use) {
            operand.forEachCell(use);
        }

        @Override
        public boolean isKnown() {
            return operand.isKnown();
        }
    }

    private static final class Binary extends Lazy {
        private final DoubleBinaryOperator operator;
        private final Lazy left;
        private final Lazy right;

        Binary(DoubleBinaryOperator operator, Lazy left, Lazy right) {
            super('D', left.nodes + right.nodes + 1);
            this.operator = operator;
            this.left = left;
            this.right = right;
        }

        @Override
        public double getAsDouble() {
            return operator.applyAsDouble(left.getAsDouble(), right.getAsDouble());
        }

        @Override
        void forEachCell(Consumer<Cell> use) {
            left.forEachCell(use);
            right.forEachCell(use);
        }

        @Override
        public boolean isKnown() {
            return left.isKnown() && right.isKnown();
        }
    }

    Lazy(char type, int nodes) {
        this.type = type;
        this.nodes = nodes;
    }

    /** For a {@code double[]} or a {@code long[]}. */
    static Cell cellOf(Object array) {
        return array instanceof long[] ? new LongCell((long[]) array) : new DoubleCell((double[]) array);
    }

    /** As {@code Host.combine}. It knows only operations that every device does exactly. */
    static Lazy of(String operation, char type, Object[] operands) {
        if (type != 'F' && type != 'D') {
            return null;
        }
        Lazy made;
        if (operands.length == 2) {
            DoubleBinaryOperator operator = binary(operation);
            made = operator == null ? null : new Binary(operator, of(operands[0]), of(operands[1]));
        } else {
            DoubleUnaryOperator operator = unary(operation);
            made = operator == null ? null : new Unary('D', operator, of(operands[0]));
        }
        if (made == null || made.nodes > MOST_NODES) {
            return null;
        }
        return type == 'F' ? new Unary('F', value -> (float) value, made) : made;
    }

    abstract void forEachCell(Consumer<Cell> use);

    /** Gives each array that it needs for as long as it is alive. */
    final void forEachArray(Consumer<Object> use) {
        forEachCell(cell -> use.accept(cell.array()));
        if (evaluated != null) {
            use.accept(evaluated.array());
        }
    }

    /** The body of a launch of one work item that stores its value in an array of its type, or of doubles. */
    IntConsumer storeIn(Object array, int index) {
        if (array instanceof float[]) {
            float[] floats = (float[]) array;
            return item -> floats[index] = (float) getAsDouble();
        }
        double[] doubles = (double[]) array;
        return item -> doubles[index] = getAsDouble();
    }

    /** Its value. Needs: it is known. */
    Object box() {
        return type == 'F' ? (Object) (float) getAsDouble() : (Object) getAsDouble();
    }

    private static Lazy of(Object operand) {
        return operand instanceof Lazy ? (Lazy) operand : new Constant(((Number) operand).doubleValue());
    }

    private static DoubleBinaryOperator binary(String operation) {
        switch (operation) {
            case "add": return (left, right) -> left + right;
            case "sub": return (left, right) -> left - right;
            case "mul": return (left, right) -> left * right;
            case "div": return (left, right) -> left / right;
            case "min": return Math::min;
            case "max": return Math::max;
            default: return null;
        }
    }

    private static DoubleUnaryOperator unary(String operation) {
        switch (operation) {
            case "convert": return value -> value;
            case "neg": return value -> -value;
            case "abs": return Math::abs;
            case "sqrt": return Math::sqrt;
            default: return null;
        }
    }
}
