package dev.relay.transform.expression;

import dev.relay.api.event.FieldType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.stream.Stream;

/** The operators that compute. The result has the wider of its operands' types: long, float, decimal, then double. */
enum Arithmetic {
    ADD("+"),
    SUBTRACT("-"),
    MULTIPLY("*"),
    DIVIDE("/"),
    REMAINDER("%"),
    AND("&"),
    OR("|"),
    XOR("^"),
    LEFT("<<"),
    RIGHT(">>"),
    UNSIGNED_RIGHT(">>>");

    private final String symbol;

    Arithmetic(String symbol) {
        this.symbol = symbol;
    }

    static Arithmetic of(String symbol) {
        return Stream.of(values())
                .filter(operator -> operator.symbol.equals(symbol))
                .findFirst()
                .orElseThrow();
    }

    Node node(Node left, Node right) {
        Node general = (scope, out) -> {
            left.evaluate(scope, out);
            int held = scope.held();
            apply(out, scope.push(right));
            scope.release(held);
        };
        return Shortcut.over(general, left, right, 0, this);
    }

    boolean isBitwise() {
        return compareTo(AND) >= 0;
    }

    private void apply(Value left, Value right) {
        if (left.isWhole() && right.isWhole()) {
            left.setLong(whole(left.whole, right.whole));

        } else if (this == ADD && (left.isText() || right.isText())) {
            Conversions.toText(left);
            Conversions.toText(right);
            left.append(right);
        } else if (left.isNull() || right.isNull()) {
            left.setNull();
        } else if (left.isNumber() && right.isNumber() && !isBitwise()) {
            fractional(left, right);
        } else if (left.type == FieldType.BOOLEAN
                && right.type == FieldType.BOOLEAN
                && (this == AND || this == OR || this == XOR)) {
            left.setBoolean(whole(left.whole, right.whole) != 0);
        } else if (left.type == FieldType.TIMESTAMP && right.isWhole() && (this == ADD || this == SUBTRACT)) {
            left.whole = whole(left.whole, right.whole);
        } else if (left.type == FieldType.TIMESTAMP || right.type == FieldType.TIMESTAMP) {
            DeclaredType.NUMBER.convert(left.type == FieldType.TIMESTAMP ? left : right, true);
            apply(left, right);
        } else {
            throw new Failure("cannot compute " + left + " " + symbol + " " + right
                    + "; a declaration or a cast gives a field another type");
        }
    }

    long whole(long left, long right) {
        checkDivisor(right == 0);
        try {
            return switch (this) {
                case ADD -> Math.addExact(left, right);
                case SUBTRACT -> Math.subtractExact(left, right);
                case MULTIPLY -> Math.multiplyExact(left, right);
                case DIVIDE -> right == -1 ? Math.negateExact(left) : left / right;
                case REMAINDER -> left % right;
                case AND -> left & right;
                case OR -> left | right;
                case XOR -> left ^ right;
                case LEFT -> left << right;
                case RIGHT -> left >> right;
                case UNSIGNED_RIGHT -> left >>> right;
            };
        } catch (ArithmeticException e) {
            throw new Failure("overflow in " + left + " " + symbol + " " + right);
        }
    }

    private void fractional(Value left, Value right) {
        boolean doubles = (left.type == FieldType.DOUBLE && !left.isLiteral())
                || (right.type == FieldType.DOUBLE && !right.isLiteral());
        if (!doubles && (left.type == FieldType.DECIMAL || right.type == FieldType.DECIMAL)) {
            left.setDecimal(decimal(Conversions.decimalOf(left), Conversions.decimalOf(right)));
            return;
        }
        boolean floats = !doubles && (left.type == FieldType.FLOAT || right.type == FieldType.FLOAT);
        double first = floats ? Conversions.floatOf(left) : Conversions.doubleOf(left);
        double second = floats ? Conversions.floatOf(right) : Conversions.doubleOf(right);
        double result = floats ? (float) real(first, second) : real(first, second);
        if (Double.isInfinite(result) && Double.isFinite(first) && Double.isFinite(second)) {
            throw new Failure("overflow in " + left + " " + symbol + " " + right);
        }
        left.setReal(floats ? FieldType.FLOAT : FieldType.DOUBLE, result);
    }

    double real(double left, double right) {
        checkDivisor(right == 0);
        return switch (this) {
            case ADD -> left + right;
            case SUBTRACT -> left - right;
            case MULTIPLY -> left * right;
            case DIVIDE -> left / right;
            default -> left % right;
        };
    }

    private BigDecimal decimal(BigDecimal left, BigDecimal right) {
        checkDivisor(right.signum() == 0);
        return switch (this) {
            case ADD -> left.add(right);
            case SUBTRACT -> left.subtract(right);
            case MULTIPLY -> left.multiply(right);
            case DIVIDE -> left.divide(right, MathContext.DECIMAL128);
            default -> left.remainder(right);
        };
    }

    private void checkDivisor(boolean zero) {
        if (zero && (this == DIVIDE || this == REMAINDER)) {
            throw new Failure("division by zero");
        }
    }
}
