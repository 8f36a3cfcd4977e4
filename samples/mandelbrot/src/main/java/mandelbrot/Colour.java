package mandelbrot;

/** Amounts of light, which can be added and averaged. A pixel holds about their square roots. */
record Colour(double red, double green, double blue) {
    static Colour of(int rgb) {
        return new Colour(amount(rgb >> 16), amount(rgb >> 8), amount(rgb));
    }

    Colour plus(Colour other) {
        return new Colour(red + other.red, green + other.green, blue + other.blue);
    }

    Colour times(double factor) {
        return new Colour(red * factor, green * factor, blue * factor);
    }

    int toRgb() {
        return level(red) << 16 | level(green) << 8 | level(blue);
    }

    private static double amount(int level) {
        return Math.pow((level & 0xFF) / 255.0, 2);
    }

    private static int level(double amount) {
        return (int) (255 * Math.sqrt(Math.min(1, amount)) + 0.5);
    }
}
