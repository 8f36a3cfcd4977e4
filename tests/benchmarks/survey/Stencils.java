package survey;

import com.aparapi.Kernel;
import com.aparapi.Range;

/** Each item reads its neighbours. */
final class Stencils {
    private Stencils() {}

    static Launch blurBytes(Data data) {
        int width = data.size(1000, 7680);
        int height = data.size(600, 4320);
        int radius = data.size(2, 2);
        byte[] in = data.bytes(width * height);
        byte[] out = data.bytes(width * height);
        int[] weights = data.ints((2 * radius + 1) * (2 * radius + 1), 20);
        return new Launch(Range.create2D(width, height), new Kernel() {
            @Override
            public void run() {
                int column = getGlobalId(0);
                int row = getGlobalId(1);
                int sum = 0;
                for (int dy = -radius; dy <= radius; dy++) {
                    for (int dx = -radius; dx <= radius; dx++) {
                        int x = min(max(column + dx, 0), width - 1);
                        int y = min(max(row + dy, 0), height - 1);
                        sum += (in[y * width + x] & 255) * weights[(dy + radius) * (2 * radius + 1) + dx + radius];
                    }
                }
                out[row * width + column] = (byte) (sum >> 9);
            }
        });
    }

    static Launch halveImage(Data data) {
        int width = data.size(1000, 6000);
        int height = data.size(500, 4000);
        float[] in = data.floats(4 * width * height);
        float[] out = data.floats(width * height);
        return new Launch(Range.create2D(width, height), new Kernel() {
            @Override
            public void run() {
                int at = 4 * getGlobalId(1) * width + 2 * getGlobalId(0);
                out[getGlobalId(1) * width + getGlobalId(0)] =
                        0.25f * (in[at] + in[at + 1] + in[at + 2 * width] + in[at + 2 * width + 1]);
            }
        });
    }

    static Launch sharpenColours(Data data) {
        int width = data.size(1000, 7680);
        int height = data.size(600, 4320);
        int channels = data.size(3, 3);
        int pitch = width * channels;
        byte[] in = data.bytes(pitch * height);
        byte[] out = data.bytes(pitch * height);
        return new Launch(Range.create2D(width, height), new Kernel() {
            @Override
            public void run() {
                int x = getGlobalId(0);
                int y = getGlobalId(1);
                if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
                    for (int c = 0; c < channels; c++) {
                        int at = (y * width + x) * channels + c;
                        int value = 5 * (in[at] & 255) - (in[at - channels] & 255) - (in[at + channels] & 255)
                                - (in[at - pitch] & 255) - (in[at + pitch] & 255);
                        out[at] = (byte) min(max(value, 0), 255);
                    }
                }
            }
        });
    }

    static Launch life(Data data) {
        int side = data.size(1000, 6000);
        int[] cells = data.ints(side * side, 2);
        int[] next = data.zeros(side * side);
        return new Launch(side * side, new Kernel() {
            @Override
            public void run() {
                int x = getGlobalId() % side;
                int y = getGlobalId() / side;
                int around = -cells[getGlobalId()];
                for (int dy = -1; dy <= 1; dy++) {
                    for (int dx = -1; dx <= 1; dx++) {
                        around += cells[(y + dy + side) % side * side + (x + dx + side) % side];
                    }
                }
                next[getGlobalId()] = around == 3 || around + cells[getGlobalId()] == 3 ? 1 : 0;
            }
        });
    }

    static Launch jacobi3d(Data data) {
        int side = data.size(100, 300);
        double[] in = data.doubles(side * side * side);
        double[] out = data.doubles(side * side * side);
        return new Launch(Range.create3D(side, side, side), new Kernel() {
            @Override
            public void run() {
                int x = getGlobalId(0);
                int y = getGlobalId(1);
                int z = getGlobalId(2);
                int at = (z * side + y) * side + x;
                if (x > 0 && y > 0 && z > 0 && x < side - 1 && y < side - 1 && z < side - 1) {
                    out[at] = (in[at - 1] + in[at + 1] + in[at - side] + in[at + side] + in[at - side * side]
                            + in[at + side * side]) / 6;
                }
            }
        });
    }

    static Launch filterChars(Data data) {
        int n = data.size(200_000, 16_000_000);
        int taps = data.size(101, 101);
        char[] signal = data.chars(n + taps);
        int[] weights = data.ints(taps, 200);
        char[] out = data.chars(n);
        return new Launch(n, new Kernel() {
            @Override
            public void run() {
                int sum = 0;
                for (int k = 0; k < taps; k++) {
                    sum += signal[getGlobalId() + k] * weights[k];
                }
                out[getGlobalId()] = (char) (sum >> 15);
            }
        });
    }

    /** Half a step of a relaxation in place. */
    static Launch redBlack(Data data) {
        int side = data.size(1000, 6000);
        float[] grid = data.floats(side * side);
        return new Launch(Range.create2D(side, side), new Kernel() {
            @Override
            public void run() {
                int x = getGlobalId(0);
                int y = getGlobalId(1);
                int at = y * side + x;
                if (x > 0 && y > 0 && x < side - 1 && y < side - 1 && (x + y & 1) == 0) {
                    grid[at] = 0.25f * (grid[at - 1] + grid[at + 1] + grid[at - side] + grid[at + side]);
                }
            }
        });
    }

    /** The shift at which two images differ least. */
    static Launch blockMatching(Data data) {
        int width = data.size(320, 1920);
        int height = data.size(120, 1080);
        int pitch = width + 40;
        int[] left = data.ints(pitch * (height + 5), 256);
        int[] right = data.ints(pitch * (height + 5), 256);
        int[] shifts = data.zeros(width * height);
        return new Launch(Range.create2D(width, height), new Kernel() {
            @Override
            public void run() {
                int corner = getGlobalId(1) * pitch + getGlobalId(0);
                int least = Integer.MAX_VALUE;
                int best = 0;
                for (int shift = 0; shift < 32; shift++) {
                    int cost = 0;
                    for (int dy = 0; dy < 5; dy++) {
                        for (int dx = 0; dx < 5; dx++) {
                            int at = corner + dy * pitch + dx;
                            cost += max(left[at], right[at + shift]) - min(left[at], right[at + shift]);
                        }
                    }
                    if (cost < least) {
                        least = cost;
                        best = shift;
                    }
                }
                shifts[getGlobalId(1) * width + getGlobalId(0)] = best;
            }
        });
    }

    static Launch transpose(Data data) {
        int side = data.size(1500, 6000);
        float[] in = data.floats(side * side);
        float[] out = data.floats(side * side);
        return new Launch(Range.create2D(side, side), new Kernel() {
            @Override
            public void run() {
                out[getGlobalId(0) * side + getGlobalId(1)] = in[getGlobalId(1) * side + getGlobalId(0)];
            }
        });
    }
}
