package dev.relay.api.function;

import dev.relay.api.event.FieldType;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The arguments of one call, and its result, which is null until it is set. Valid until the call returns. A getter
 * converts its argument as a declaration would, and throws if that cannot be done.
 */
@ProviderType
public interface Call {
    int count();

    FieldType type(int argument);

    /** Returns an argument as an object of the class that {@link FieldType} lists. */
    @Nullable
    Object get(int argument);

    long getLong(int argument);

    double getDouble(int argument);

    BigDecimal getDecimal(int argument);

    String getString(int argument);

    /** Sets the result to an object of a class that {@link FieldType} lists. */
    void result(@Nullable Object value);

    void result(boolean value);

    void result(long value);

    void result(double value);
}
