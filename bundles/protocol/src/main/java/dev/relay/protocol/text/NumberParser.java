package dev.relay.protocol.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.relay.api.event.BatchWriter;
import java.math.BigDecimal;

/** Reads a number and its suffix. Ordinary ones take one pass and allocate nothing. */
final class NumberParser {
    /** The powers of ten that a double holds exactly. */
    static final double[] POWERS_OF_TEN = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
        1e20, 1e21, 1e22
    };

    private static final int MAX_CHARS = 1000;
    private static final int LONG_DIGITS = 18;

    private final LineScanner in;
    private int start;
    private int end;
    private boolean negative;
    private boolean whole;
    private int suffix;
    /** While there are at most 18 digits, the magnitude is {@code mantissa} over ten to the {@code scale}. */
    private long mantissa;

    private int digits;
    private int scale;
    private boolean lostDigits;

    NumberParser(LineScanner in) {
        this.in = in;
    }

    /** Reads the number that is next, and returns false, having read nothing, if there is none. */
    boolean scan() throws LineException {
        start = in.at;
        negative = in.take('-');
        if (!negative) {
            in.take('+');
        }
        mantissa = 0;
        digits = readDigits();
        whole = !in.take('.');
        scale = whole ? 0 : readDigits();
        digits += scale;
        if (digits == 0) {
            in.at = start;
            return false;
        }
        if (in.take('e') || in.take('E')) {
            readExponent();
        }
        end = in.at;
        if (end - start > MAX_CHARS) {
            throw in.errorAt(start, "a number may have " + MAX_CHARS + " characters at most");
        }
        suffix = in.peek() & ~0x20;
        if (suffix == 'L' || suffix == 'F' || suffix == 'D' || suffix == 'M' || suffix == 'T') {
            in.at++;
        } else {
            suffix = 0;
        }
        return true;
    }

    /** Writes the number that was scanned, as the type that its form gives it. */
    void write(BatchWriter out) throws LineException {
        switch (suffix) {
            case 'L' -> out.putLong(asLong());
            case 'T' -> out.putTimestamp(asLong(), 0);
            case 'D' -> out.putDouble(asDouble());
            case 'F' -> out.putFloat(asFloat());
            case 'M' -> out.putDecimal(asDecimal());
            default -> writeWithoutSuffix(out);
        }
    }

    /** Makes the number, without its suffix, the scanner's text. */
    void asText() {
        in.slice(start, end);
    }

    /** Tells whether the number is an int, a long or a timestamp. */
    boolean isWhole() {
        return whole && (suffix == 0 || suffix == 'L' || suffix == 'T');
    }

    long asLong() throws LineException {
        if (!whole) {
            throw in.errorAt(start, "the suffix " + (char) suffix + " needs a whole number");
        }
        if (digits <= LONG_DIGITS) {
            return negative ? -mantissa : mantissa;
        }
        try {
            return Long.parseLong(text());
        } catch (NumberFormatException e) {
            throw in.errorAt(start, "the number does not fit 64 bits; add the suffix M or D, or quote it");
        }
    }

    /** Returns, once, whether a decimal without a suffix has lost digits by becoming a float. */
    boolean takeLostDigits() {
        boolean lost = lostDigits;
        lostDigits = false;
        return lost;
    }

    private void writeWithoutSuffix(BatchWriter out) throws LineException {
        if (whole) {
            long value = asLong();
            if (value == (int) value) {
                out.putInt((int) value);
            } else {
                out.putLong(value);
            }
        } else {
            float value = asFloat();
            lostDigits |= (digits > 6 || !isExact()) && !keepsDigits(value);
            out.putFloat(value);
        }
    }

    private boolean keepsDigits(float value) throws LineException {
        if (isExact() && scale >= 0) {
            float magnitude = Math.abs(value);
            // A float is shown with the fewest digits that give it, so the last one must make a difference.
            boolean shownShorter = scale > 0
                    && mantissa % 10 != 0
                    && (float) (Math.rint(mantissa / 10.0) / POWERS_OF_TEN[scale - 1]) == magnitude;
            return !shownShorter && Math.rint(magnitude * POWERS_OF_TEN[scale]) == mantissa;
        }
        return new BigDecimal(Float.toString(value)).compareTo(asDecimal()) == 0;
    }

    /** With both operands exact, one division or multiplication rounds correctly. */
    private boolean isExact() {
        return digits <= 15 && Math.abs(scale) < POWERS_OF_TEN.length;
    }

    private double asDouble() {
        if (!isExact()) {
            return Double.parseDouble(text());
        }
        double value = scale >= 0 ? mantissa / POWERS_OF_TEN[scale] : mantissa * POWERS_OF_TEN[-scale];
        return negative ? -value : value;
    }

    private float asFloat() throws LineException {
        if (isExact()) {
            double wide = asDouble();
            if (!isBetweenFloats(wide)) {
                return (float) wide;
            }
        }
        float value = Float.parseFloat(text());
        if (Float.isInfinite(value)) {
            throw in.errorAt(start, "the number is too large for a 32-bit float; add the suffix D");
        }
        return value;
    }

    /** Tells whether a double is halfway between two floats, the one case in which rounding twice can go wrong. */
    static boolean isBetweenFloats(double value) {
        return (Double.doubleToRawLongBits(value) & 0x1FFF_FFFF) == 0x1000_0000;
    }

    private BigDecimal asDecimal() throws LineException {
        try {
            return new BigDecimal(text());
        } catch (NumberFormatException e) {
            throw in.errorAt(start, "the exponent is out of range");
        }
    }

    private int readDigits() {
        byte[] line = in.bytes;
        int from = in.at;
        int at = from;
        long value = mantissa;
        while (at < in.end && line[at] >= '0' && line[at] <= '9') {
            value = value * 10 + (line[at++] - '0');
        }
        mantissa = value;
        in.at = at;
        return at - from;
    }

    private void readExponent() throws LineException {
        whole = false;
        boolean down = in.take('-');
        if (!down) {
            in.take('+');
        }
        int from = in.at;
        int exponent = 0;
        for (; in.peek() >= '0' && in.peek() <= '9'; in.at++) {
            exponent = Math.min(1_000_000, exponent * 10 + in.peek() - '0');
        }
        if (in.at == from) {
            throw in.error("the exponent has no digits");
        }
        scale += down ? exponent : -exponent;
    }

    private String text() {
        return new String(in.bytes, start, end - start, US_ASCII);
    }
}
