package llm;

import dev.kernlift.BFloat16;
import dev.kernlift.Half;
import java.nio.FloatBuffer;
import java.nio.ShortBuffer;

/** A vector of weights, or a matrix of them row by row. They stay in the file's own format, on the device too. */
interface Tensor {
    float get(int index);

    /** Gives each tensor of a model, by the name that transformers has for it. */
    interface Source {
        Tensor find(String name, int... shape);
    }

    record OfBFloat16(ShortBuffer bits) implements Tensor {
        @Override
        public float get(int index) {
            return BFloat16.toFloat(bits.get(index));
        }
    }

    record OfHalf(ShortBuffer bits) implements Tensor {
        @Override
        public float get(int index) {
            return Half.toFloat(bits.get(index));
        }
    }

    record OfFloat(FloatBuffer values) implements Tensor {
        @Override
        public float get(int index) {
            return values.get(index);
        }
    }
}
