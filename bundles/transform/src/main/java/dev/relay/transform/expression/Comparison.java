package dev.relay.transform.expression;

import dev.relay.api.event.FieldType;
import java.util.Arrays;
import java.util.List;

/** Equality and order. */
final class Comparison {
    private static final int LESS = 1;
    private static final int EQUAL = 2;
    private static final int GREATER = 4;
    /** One is NaN, or they are of different kinds. */
    private static final int NEITHER = 8;

    private static final long EXACT_IN_DOUBLE = 1L << 53;

    private Comparison() {}

    static Node node(String symbol, Node left, Node right) {
        int wanted = switch (symbol) {
            case "==" -> EQUAL;
            case "!=" -> LESS | GREATER | NEITHER;
            case "<" -> LESS;
            case "<=" -> LESS | EQUAL;
            case ">" -> GREATER;
            default -> GREATER | EQUAL;
        };
        boolean ordering = !symbol.equals("==") && !symbol.equals("!=");
        Node general = (scope, out) -> {
            left.evaluate(scope, out);
            int held = scope.held();
            Value other = scope.push(right);
            if (ordering && (out.isNull() || other.isNull())) {
                out.setNull();
            } else {
                out.setBoolean((compare(out, other, ordering) & wanted) != 0);
            }
            scope.release(held);
        };
        return Shortcut.over(general, left, right, wanted, null);
    }

    static Node in(List<Node> arguments) {
        Node[] all = arguments.toArray(Node[]::new);
        return (scope, out) -> {
            all[0].evaluate(scope, out);
            int held = scope.held();
            boolean found = false;
            for (int i = 1; i < all.length && !found; i++) {
                found = compare(out, scope.push(all[i]), false) == EQUAL;
                scope.release(held);
            }
            out.setBoolean(found);
        };
    }

    /** Returns the node for the least or the greatest of its arguments, which is null if any is. */
    static Node extreme(List<Node> arguments, boolean greatest) {
        return arguments.stream()
                .reduce((left, right) -> (scope, out) -> {
                    left.evaluate(scope, out);
                    int held = scope.held();
                    Value other = scope.push(right);
                    if (other.isNull() || (!out.isNull() && compare(other, out, true) == (greatest ? GREATER : LESS))) {
                        out.set(other.toObject());
                    }
                    scope.release(held);
                })
                .orElseThrow();
    }

    private static int compare(Value left, Value right, boolean ordering) {
        if (isNumeric(left) && isNumeric(right)) {
            return compareNumbers(left, right);
        } else if ((left.isText() && right.isText())
                || (left.type == FieldType.BINARY && right.type == FieldType.BINARY)) {
            return outcome(Arrays.compareUnsigned(
                    left.bytes,
                    left.offset,
                    left.offset + left.length,
                    right.bytes,
                    right.offset,
                    right.offset + right.length));
        } else if (ordering) {
            throw new Failure(
                    "cannot order " + left + " and " + right + "; a declaration or a cast gives them one type");
        }
        return left.type == right.type && (left.isNull() || left.whole == right.whole) ? EQUAL : NEITHER;
    }

    private static int compareNumbers(Value left, Value right) {
        if (isCounted(left) && isCounted(right)) {
            return outcome(
                    left.whole != right.whole
                            ? Long.compare(left.whole, right.whole)
                            : Integer.compare(left.nanos, right.nanos));
        } else if ((left.type == FieldType.FLOAT && right.isLiteral())
                || (left.isLiteral() && right.type == FieldType.FLOAT)) {
            return compareReals((float) left.real, (float) right.real);
        } else if ((needsDigits(left) || needsDigits(right)) && isFinite(left) && isFinite(right)) {
            return outcome(Conversions.decimalOf(left).compareTo(Conversions.decimalOf(right)));
        }
        return compareReals(Conversions.doubleOf(left), Conversions.doubleOf(right));
    }

    private static int compareReals(double left, double right) {
        return left < right ? LESS : left > right ? GREATER : left == right ? EQUAL : NEITHER;
    }

    private static boolean isNumeric(Value value) {
        return value.isNumber() || value.type == FieldType.TIMESTAMP;
    }

    private static boolean isCounted(Value value) {
        return value.isWhole() || value.type == FieldType.TIMESTAMP;
    }

    private static boolean needsDigits(Value value) {
        return value.type == FieldType.DECIMAL
                || (isCounted(value) && (value.whole > EXACT_IN_DOUBLE || value.whole < -EXACT_IN_DOUBLE));
    }

    private static boolean isFinite(Value value) {
        return value.type == FieldType.DECIMAL || isCounted(value) || Double.isFinite(value.real);
    }

    static int outcome(int order) {
        return order < 0 ? LESS : order > 0 ? GREATER : EQUAL;
    }
}
