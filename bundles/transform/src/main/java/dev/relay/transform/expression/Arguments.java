package dev.relay.transform.expression;

import static java.util.Objects.requireNonNull;

import dev.relay.api.event.FieldType;
import dev.relay.api.function.Call;
import java.math.BigDecimal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A function's view of the registers. */
final class Arguments implements Call {
    private final Value converted = new Value();
    private Value[] registers = new Value[0];
    private int first;
    private int count;
    private Value result = converted;

    Call of(Value[] all, int from, int to, Value out) {
        registers = all;
        first = from;
        count = to - from;
        result = out;
        return this;
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public FieldType type(int argument) {
        return value(argument).type;
    }

    @Override
    public @Nullable Object get(int argument) {
        return value(argument).toObject();
    }

    @Override
    public long getLong(int argument) {
        return as(DeclaredType.LONG, argument).whole;
    }

    @Override
    public double getDouble(int argument) {
        return as(DeclaredType.DOUBLE, argument).real;
    }

    @Override
    public BigDecimal getDecimal(int argument) {
        return requireNonNull(as(DeclaredType.DECIMAL, argument).decimal);
    }

    @Override
    public String getString(int argument) {
        return value(argument).text();
    }

    @Override
    public void result(@Nullable Object value) {
        result.set(value);
    }

    @Override
    public void result(boolean value) {
        result.setBoolean(value);
    }

    @Override
    public void result(long value) {
        result.setLong(value);
    }

    @Override
    public void result(double value) {
        result.setDouble(value);
    }

    private Value value(int argument) {
        return registers[first + Objects.checkIndex(argument, count)];
    }

    private Value as(DeclaredType type, int argument) {
        converted.view(value(argument));
        if (converted.isNull()) {
            throw new Failure("argument " + (argument + 1) + " is null");
        }
        type.convert(converted, true);
        return converted;
    }
}
