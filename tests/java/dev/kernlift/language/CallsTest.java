package dev.kernlift.language;

import java.io.Serializable;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;

/** Every way of getting from one method to another. */
class CallsTest {
    interface Shape {
        int area();

        default int cost() {
            return 2 * area();
        }
    }

    interface Cheap extends Shape {
        @Override
        default int cost() {
            return Shape.super.cost() - 1;
        }
    }

    record Square(int side) implements Cheap {
        @Override
        public int area() {
            return side * side;
        }
    }

    static class Box implements Shape {
        private final int width;

        Box(int width) {
            this.width = width;
        }

        @Override
        public int area() {
            return width * height();
        }

        int height() {
            return 3;
        }
    }

    static final class Tall extends Box {
        Tall(int width) {
            super(width);
        }

        @Override
        int height() {
            return super.height() * 10;
        }
    }

    record Scaled(Shape inner, int factor) implements Shape {
        @Override
        public int area() {
            return factor * inner.area();
        }
    }

    enum Step {
        UP {
            @Override
            int apply(int x) {
                return x + 1;
            }
        },
        DOUBLE {
            @Override
            int apply(int x) {
                return x * 2;
            }
        };

        abstract int apply(int x);
    }

    @Test
    void dispatchesOnHostAndMadeObjectsAlike() {
        new Values() {
            private final Shape[] shapes = {new Square(3), new Box(2), new Tall(5), null};
            private final Shape nested = new Scaled(new Scaled(new Square(2), 3), 5);

            <T extends Shape> T larger(T one, T other) {
                return one.area() > other.area() ? one : other;
            }

            int pick(int x) {
                return 1;
            }

            int pick(long x) {
                return 2;
            }

            @Override
            long value(int i) {
                Shape shape = shapes[i % 4] == null ? new Tall(i) : shapes[i % 4];
                long hash = mix(larger(shape, new Square(i % 9)).cost(), nested.cost());
                hash = mix(hash, shape instanceof Box box ? box.height() : pick(i) + pick(hash));
                Step step = Step.values()[i % 2];
                return mix(mix(hash, step.apply(i)), switch (step) {
                    case UP -> step.compareTo(Step.DOUBLE);
                    case DOUBLE -> step.ordinal();
                });
            }
        }.verify();
    }

    @Test
    void callsLambdasMadeInsideOrHeldInFields() {
        int floor = Integer.parseInt("100");
        new Values() {
            private final IntUnaryOperator held = ((IntUnaryOperator) x -> Math.max(x, floor)).andThen(x -> x * 3);
            private final IntBinaryOperator[] operators = {
                Math::min, (IntBinaryOperator & Serializable) (a, b) -> a ^ b,
            };

            long twice(int x) {
                return 2L * x;
            }

            @Override
            long value(int i) {
                IntUnaryOperator own = i % 2 == 0 ? x -> x + i : Integer::reverse;
                IntToLongFunction bound = this::twice;
                ToIntFunction<Shape> unbound = Shape::cost;
                Function<Integer, Shape> maker = Square::new;
                BiFunction<Integer, Integer, Long> widening = (a, b) -> (long) a * b;
                Supplier<int[]> array = () -> new int[] {i, 1};
                long hash = mix(own.compose(held).applyAsInt(i), bound.applyAsLong(i));
                hash = mix(mix(hash, unbound.applyAsInt(maker.apply(i))), widening.apply(i, i << 20).longValue());
                return mix(mix(hash, array.get()[i % 2]), operators[i % 2].applyAsInt(i, 77));
            }
        }.verify();
    }

    @Test
    void tailCallsBecomeLoops() {
        new Values() {
            static int gcd(int a, int b) {
                return b == 0 ? a : gcd(b, a % b);
            }

            long collatz(long n, long steps) {
                if (n <= 1) {
                    return steps;
                }
                return n % 2 == 0 ? collatz(n / 2, steps + 1) : collatz(3 * n + 1, steps + 1);
            }

            static boolean hasDigit(int n, int digit) {
                return n > 0 && (n % 10 == digit || hasDigit(n / 10, digit));
            }

            @Override
            long value(int i) {
                return mix(mix(gcd(i, 360), collatz(i, 0)), hasDigit(i, 2) ? 1 : 0);
            }
        }.verify();
    }

    @Test
    void theNumericLibraryGivesJavasBits() {
        new Values() {
            @Override
            long value(int i) {
                int x = i * 0x9E3779B9;
                long y = x * 0xC2B2AE3D27D4EB4FL;
                float f = x / 4096f;
                long hash = mix(Integer.bitCount(x), Long.numberOfLeadingZeros(y >>> i));
                hash = mix(hash, Long.numberOfTrailingZeros(y));
                hash = mix(mix(hash, Integer.rotateLeft(x, i) + Long.reverseBytes(y)), Integer.highestOneBit(x));
                hash = mix(mix(hash, Math.floorMod(x, 37) + Math.floorDiv(y, -11L)), Math.multiplyHigh(y, y));
                hash = mix(mix(hash, Integer.divideUnsigned(x, 7) + Long.compareUnsigned(y, x)), Long.signum(y));
                hash = mix(mix(hash, Math.round(f) + Math.round(y / 3.0)), Math.copySign(Math.ulp(f), (float) y));
                hash = mix(mix(hash, Math.scalb(f, i - 128)), Math.nextAfter(f, 0));
                hash = mix(mix(hash, Math.signum(f) + Math.getExponent(f)), (float) StrictMath.sqrt(Math.abs(f)));
                hash = mix(mix(hash, Float.compare(f, 0) + Double.hashCode(Math.toRadians(f))), Math.fma(f, f, 0.1f));
                return mix(hash, Math.addExact(i, 5) + Math.toIntExact(y >> 40) + (Double.isFinite(1.0 / i) ? 1 : 0));
            }
        }.verify();
    }
}
