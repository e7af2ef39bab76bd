package dev.relay.transform.expression;

import static java.util.Objects.requireNonNull;

import dev.relay.api.event.FieldType;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** How numbers widen, and how values read as text. */
public final class Conversions {
    private Conversions() {}

    /** Returns the text of a value as a key, which is the same for equal numbers of any type. */
    public static String keyOf(Object value) {
        if (value instanceof BigDecimal number) {
            return number.stripTrailingZeros().toPlainString();
        } else if ((value instanceof Double || value instanceof Float)
                && Double.isFinite(((Number) value).doubleValue())) {
            return keyOf(new BigDecimal(value.toString()));
        }
        return value.toString();
    }

    static String textOf(@Nullable Object value) {
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        } else if ((value instanceof Double || value instanceof Float)
                && value.toString().contains("E")) {
            return keyOf(value);
        }
        return value == null ? "" : value.toString();
    }

    static void toText(Value value) {
        if (value.isText()) {
            value.type = FieldType.STRING;
        } else {
            value.setText(FieldType.STRING, value.text());
        }
    }

    /** Returns a number, or the millisecond of a time, as a double. */
    static double doubleOf(Value number) {
        return switch (number.type) {
            case DOUBLE -> number.real;
            case FLOAT -> widen((float) number.real);
            case DECIMAL -> requireNonNull(number.decimal).doubleValue();
            default -> (double) number.whole;
        };
    }

    static float floatOf(Value number) {
        return number.type == FieldType.FLOAT ? (float) number.real : (float) doubleOf(number);
    }

    static BigDecimal decimalOf(Value number) {
        if (number.type == FieldType.DECIMAL || number.isLiteral()) {
            return requireNonNull(number.decimal);
        } else if (number.type != FieldType.DOUBLE && number.type != FieldType.FLOAT) {
            return BigDecimal.valueOf(number.whole);
        } else if (!Double.isFinite(number.real)) {
            throw new Failure(number + " has no digits");
        }
        return BigDecimal.valueOf(doubleOf(number));
    }

    /** A float stands for the digits that were sent, so 0.1 widens to 0.1 and not to 0.10000000149. */
    private static double widen(float value) {
        if (!(Math.abs(value) < 1 << 24)) {
            return value;
        }
        for (double scale = 1; scale <= 1e8; scale *= 10) {
            double near = Math.rint(value * scale) / scale;
            if ((float) near == value) {
                return near;
            }
        }
        return Double.parseDouble(Float.toString(value));
    }
}
