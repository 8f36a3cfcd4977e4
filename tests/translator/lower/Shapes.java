import com.aparapi.Kernel;

/** Objects that an item makes become values, and a virtual call becomes a branch. */
final class Shapes extends Kernel {
    float[] sizes;

    interface Shape {
        float area();
    }

    static final class Square implements Shape {
        final float side;

        Square(float side) {
            this.side = side;
        }

        @Override
        public float area() {
            return side * side;
        }
    }

    static final class Dot implements Shape {
        @Override
        public float area() {
            return 0;
        }
    }

    @Override
    public void run() {
        int i = getGlobalId();
        Shape shape = sizes[i] > 0 ? new Square(sizes[i]) : new Dot();
        sizes[i] = shape.area();
    }
}
