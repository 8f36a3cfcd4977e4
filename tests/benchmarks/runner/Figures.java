package runner;

import java.math.BigDecimal;
import java.math.MathContext;

/** How numbers are shown. */
final class Figures {
    private static final int DIGITS = 3;

    private Figures() {}

    /** To three significant digits. */
    static String round(double value) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(DIGITS));
        return rounded.setScale(rounded.scale() + DIGITS - rounded.precision()).toPlainString();
    }
}
