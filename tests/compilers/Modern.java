import dev.kernlift.compilers.Probe;

/** What Java 17 added: records, sealed types, switch expressions and patterns for {@code instanceof}. */
public class Modern extends Probe {
    private final Shape[] shapes = {new Circle(2), new Box(new Point(1, 2), new Point(4, 6))};
    private final Unit[] units = Unit.values();

    public static void main(String[] args) {
        new Modern().verify();
    }

    enum Unit { METRE, FOOT, MILE }

    record Point(int x, int y) {
        Point {
            x = Math.max(x, 0);
        }
    }

    sealed interface Shape permits Circle, Box {}

    record Circle(float radius) implements Shape {}

    record Box(Point low, Point high) implements Shape {}

    @Override
    public long value(int i) {
        if (i == rejected) {
            throw new IllegalArgumentException("item " + i + " is rejected");
        }
        var shape = i % 3 == 2 ? new Box(new Point(i - 9, 0), new Point(20, i)) : shapes[i % 3];
        float area = shape instanceof Box box && box.high().y() > 3
                ? (box.high().x() - box.low().x()) * (box.high().y() - box.low().y())
                : shape instanceof Circle circle ? circle.radius() * 3.14f : -1;
        float scale = switch (units[i % 5 % 3]) {
            case METRE -> 1;
            case FOOT -> 0.3048f;
            case MILE -> {
                // A handler empties the operand stack, so the compiler must save what was on it.
                try {
                    yield 1609 / (i % 4);
                } catch (ArithmeticException e) {
                    yield 0;
                }
            }
        };
        return Float.floatToIntBits(area * scale) + (new Point(i % 4, 1).equals(new Point(2, 1)) ? 1L << 40 : 0);
    }
}
