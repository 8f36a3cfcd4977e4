package mandelbrot;

import com.aparapi.Kernel;

/** The Mandelbrot set in relief: one work item for each pixel, which it samples several times. */
final class Mandelbrot extends Kernel {
    private static final int SAMPLES_A_SIDE = 3;
    private static final int MOST_STEPS = 1500;
    /** Far beyond 2, so that the fraction of the last step is accurate and the colours have no bands. */
    private static final double ESCAPE_RADIUS_SQUARED = 1e8;
    private static final Colour INSIDE = new Colour(0.002, 0.003, 0.01);
    private static final Colour[] PALETTE = {
        Colour.of(0x0A1A4F), Colour.of(0x1F6FC4), Colour.of(0x8FD8EE), Colour.of(0xFFFBEA),
        Colour.of(0xFFB627), Colour.of(0xD9480F), Colour.of(0x5A1040),
    };

    /** The centre of the picture and its width, in the complex plane. */
    record View(double real, double imaginary, double width) {}

    private final int[] pixels;
    private final int width;
    private final int height;
    private final View view;

    Mandelbrot(int[] pixels, int width, int height, View view) {
        this.pixels = pixels;
        this.width = width;
        this.height = height;
        this.view = view;
    }

    @Override
    public void run() {
        int column = getGlobalId(0);
        int row = getGlobalId(1);
        double step = view.width() / width;
        Colour sum = new Colour(0, 0, 0);
        for (int sample = 0; sample < SAMPLES_A_SIDE * SAMPLES_A_SIDE; sample++) {
            double x = column + (sample % SAMPLES_A_SIDE + 0.5) / SAMPLES_A_SIDE - width / 2.0;
            double y = row + (sample / SAMPLES_A_SIDE + 0.5) / SAMPLES_A_SIDE - height / 2.0;
            sum = sum.plus(colourAt(new Complex(view.real() + x * step, view.imaginary() - y * step)));
        }
        pixels[row * width + column] = sum.times(1.0 / (SAMPLES_A_SIDE * SAMPLES_A_SIDE)).toRgb();
    }

    private Colour colourAt(Complex c) {
        Complex z = c;
        Complex one = new Complex(1, 0);
        Complex slope = one;
        for (int steps = 1; steps < MOST_STEPS; steps++) {
            if (z.norm() > ESCAPE_RADIUS_SQUARED) {
                double overshoot = Math.log(Math.log(z.norm()) / Math.log(ESCAPE_RADIUS_SQUARED)) / Math.log(2);
                return tint(steps - overshoot).times(light(z, slope));
            }
            slope = slope.times(z.plus(z)).plus(one);
            z = z.times(z).plus(c);
        }
        return INSIDE;
    }

    private static Colour tint(double steps) {
        double place = 4.2 * Math.log(steps + 1);
        int first = (int) place;
        double share = place - first;
        Colour next = PALETTE[(first + 1) % PALETTE.length];
        return PALETTE[first % PALETTE.length].times(1 - share).plus(next.times(share));
    }

    /** z divided by its derivative points away from the set, as the normal of a hillside would. */
    private static double light(Complex z, Complex slope) {
        Complex away = z.times(slope.conjugate());
        double facing = (away.imaginary() - away.real()) / Math.sqrt(2 * away.norm());
        return 0.62 + 0.42 * facing;
    }
}
