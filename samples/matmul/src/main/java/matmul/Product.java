package matmul;

import com.aparapi.Kernel;

/** The obvious product of two square matrices: one work item for each cell of the result. */
final class Product extends Kernel {
    private final float[] left;
    private final float[] right;
    private final float[] result;
    private final int size;

    Product(float[] left, float[] right, float[] result, int size) {
        this.left = left;
        this.right = right;
        this.result = result;
        this.size = size;
    }

    @Override
    public void run() {
        int row = getGlobalId(0);
        int column = getGlobalId(1);
        float sum = 0;
        for (int k = 0; k < size; k++) {
            sum += left[row * size + k] * right[k * size + column];
        }
        result[row * size + column] = sum;
    }
}
