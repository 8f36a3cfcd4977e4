package mandelbrot;

/** On a device these live in registers: none is ever allocated. */
record Complex(double real, double imaginary) {
    Complex plus(Complex other) {
        return new Complex(real + other.real, imaginary + other.imaginary);
    }

    Complex times(Complex other) {
        return new Complex(real * other.real - imaginary * other.imaginary,
                real * other.imaginary + imaginary * other.real);
    }

    Complex conjugate() {
        return new Complex(real, -imaginary);
    }

    /** The square of the absolute value. */
    double norm() {
        return real * real + imaginary * imaginary;
    }
}
