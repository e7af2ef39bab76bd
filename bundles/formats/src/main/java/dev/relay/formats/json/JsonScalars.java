package dev.relay.formats.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Reads JSON's plain values without changing any. */
public final class JsonScalars {
    private JsonScalars() {}

    /** Returns the parser's current value. A number is a long or a double if that keeps its digits, else a decimal. */
    public static @Nullable Object read(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        if (token.isBoolean()) {
            return parser.getBooleanValue();
        } else if (!token.isNumeric()) {
            return token == JsonToken.VALUE_NULL ? null : parser.getText();
        } else if (token == JsonToken.VALUE_NUMBER_INT) {
            return parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                    ? (Object) parser.getDecimalValue()
                    : (Object) parser.getLongValue();
        }
        String digits = parser.getText();
        double near = Double.parseDouble(digits);
        if (digits.length() <= 16 && digits.indexOf('e') < 0 && digits.indexOf('E') < 0) {
            return near;
        }
        BigDecimal exact = new BigDecimal(digits);
        return Double.isFinite(near) && BigDecimal.valueOf(near).compareTo(exact) == 0 ? (Object) near : (Object) exact;
    }
}
