import dev.kernlift.compilers.Probe;

/** What Java 21 added: switches over types, record patterns, guards and {@code case null}. */
public class Patterns extends Probe {
    private final Term[] terms = {new Number(4), new Sum(new Number(1), new Number(2)), null, Sign.MINUS, Sign.PLUS};

    public static void main(String[] args) {
        new Patterns().verify();
    }

    sealed interface Term {}

    record Number(int value) implements Term {}

    record Sum(Number left, Number right) implements Term {}

    enum Sign implements Term { PLUS, MINUS }

    @Override
    public long value(int i) {
        if (i == rejected) {
            throw new IllegalArgumentException("item " + i + " is rejected");
        }
        Term term = i % 6 == 5 ? new Sum(new Number(i), new Number(i % 4)) : terms[i % 6];
        int value = switch (term) {
            case null -> -1;
            case Number number when number.value() > i % 9 -> 100;
            case Number(int even) when even % 2 == i % 2 -> -even;
            case Number(int small) -> small;
            case Sum(Number(int a), Number(int b)) when b == 1 -> a;
            case Sum(var left, var right) -> left.value() + right.value();
            case Sign.PLUS -> 7;
            case Sign sign -> 8 + sign.ordinal();
        };
        Sign sign = i % 4 == 0 ? null : i % 4 == 1 ? Sign.PLUS : Sign.MINUS;
        int factor = switch (sign) {
            case null -> 2;
            case PLUS -> 3;
            case Sign other -> 5 + other.ordinal();
        };
        return value * factor + (term instanceof Sum(Number(int a), Number b) ? a * 1000L + b.value() : 0);
    }
}
