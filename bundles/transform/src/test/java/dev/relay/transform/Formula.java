package dev.relay.transform;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A random expression, with a plain evaluator that shares nothing with the engine. */
record Formula(String operator, Object leaf, List<Formula> operands) {
    static final List<String> FIELDS = List.of("a", "b", "c", "d");
    private static final List<Object> VALUES = Arrays.asList(
            null,
            true,
            false,
            0,
            1,
            -3,
            12,
            7L,
            Long.MAX_VALUE,
            0.0,
            2.5,
            -1.25,
            new BigDecimal("1.50"),
            new BigDecimal("12"),
            "",
            "12",
            "x",
            "Y");
    private static final List<String> LEVELS =
            List.of("?", "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "! (Long) (String)");
    private static final List<String> OPERATORS = List.of(
            "? ? || || && && | ^ & == == != < <= > >= << >> + + - * / % ! (Long) (String) coalesce coalesce has in"
                    .split(" "));

    /** A value, or a failure, and whether it came of a field that the row lacks. */
    record Result(Object value, boolean failed, boolean absent) {
        Result after(Result earlier) {
            return new Result(value, failed, absent || earlier.absent);
        }

        Result then(UnaryOperator<Object> step) {
            try {
                return failed ? this : new Result(step.apply(value), false, absent);
            } catch (ArithmeticException | ClassCastException e) {
                return new Result(null, true, absent);
            }
        }
    }

    static Object anyValue(Random random) {
        return VALUES.get(random.nextInt(VALUES.size()));
    }

    static Formula random(Random random, int depth) {
        String field = FIELDS.get(random.nextInt(FIELDS.size()));
        if (depth == 0 || random.nextInt(6) == 0) {
            return random.nextBoolean()
                    ? new Formula("field", field, List.of())
                    : new Formula("literal", anyValue(random), List.of());
        }
        String operator = OPERATORS.get(random.nextInt(OPERATORS.size()));
        int count = switch (operator) {
            case "has" -> 0;
            case "!", "(Long)", "(String)" -> 1;
            case "?", "in" -> 3;
            default -> 2;
        };
        return new Formula(
                operator,
                field,
                Stream.generate(() -> random(random, depth - 1)).limit(count).toList());
    }

    /** Has only the brackets that Java's precedence needs. */
    @Override
    public String toString() {
        int level = level();
        return switch (operator) {
            case "field" -> leaf.toString();
            case "has" -> "has(" + leaf + ")";
            case "literal" ->
                leaf instanceof String
                        ? "\"" + leaf + "\""
                        : leaf
                                + (leaf instanceof Long
                                        ? "L"
                                        : leaf instanceof Double ? "D" : leaf instanceof BigDecimal ? "M" : "");
            case "coalesce", "in" ->
                operands.stream().map(Formula::toString).collect(Collectors.joining(", ", operator + "(", ")"));
            case "?" -> operand(0, 1) + " ? " + operand(1, 0) + " : " + operand(2, 0);
            case "!", "(Long)", "(String)" -> operator + " " + operand(0, level);
            default -> operand(0, level) + " " + operator + " " + operand(1, level + 1);
        };
    }

    Result evaluate(Map<String, Object> row) {
        if (operands.isEmpty()) {
            return switch (operator) {
                case "field" -> new Result(row.get(leaf), false, !row.containsKey(leaf));
                case "has" -> new Result(row.containsKey(leaf), false, false);
                default -> new Result(leaf, false, false);
            };
        }
        Result first = operands.get(0).evaluate(row);
        if (first.failed()) {
            return first;
        }
        return switch (operator) {
            case "!" -> first.then(value -> value == null ? null : !(Boolean) value);
            case "(String)" -> first.then(value -> value == null ? null : text(value));
            case "(Long)" -> first.then(Formula::toLong);
            case "?" ->
                first.then(Boolean.class::cast).failed()
                        ? first.then(Boolean.class::cast)
                        : operands.get(Boolean.TRUE.equals(first.value()) ? 1 : 2)
                                .evaluate(row)
                                .after(first);
            case "coalesce" ->
                first.value() != null && !first.absent()
                        ? first
                        : operands.get(1).evaluate(row);
            case "&&", "||" ->
                junction(
                        first.then(Boolean.class::cast),
                        operands.get(1).evaluate(row).then(Boolean.class::cast),
                        operator.equals("||"));
            case "in" -> in(first, row);
            default -> operands.get(1).evaluate(row).after(first).then(second -> binary(first.value(), second));
        };
    }

    private Result in(Result wanted, Map<String, Object> row) {
        Result found = wanted;
        for (Formula choice : operands.subList(1, operands.size())) {
            found = choice.evaluate(row).after(found).then(value -> equal(wanted.value(), value));
            if (found.failed() || (Boolean) found.value()) {
                break;
            }
        }
        return found;
    }

    private static Result junction(Result left, Result right, Boolean decisive) {
        if (left.failed() || (decisive.equals(left.value()) && !left.absent())) {
            return left;
        } else if (decisive.equals(right.value()) && !right.absent()) {
            return right;
        } else if (decisive.equals(left.value())) {
            return left;
        }
        return right.after(left).then(value -> left.value() == null && !decisive.equals(value) ? null : value);
    }

    private Object binary(Object left, Object right) {
        if (operator.equals("==") || operator.equals("!=")) {
            return equal(left, right) == operator.equals("==");
        } else if (operator.equals("+") && (left instanceof String || right instanceof String)) {
            return text(left) + text(right);
        } else if (left == null || right == null) {
            return null;
        } else if (List.of("<", "<=", ">", ">=").contains(operator)) {
            int order = left instanceof String text
                    ? text.compareTo((String) right)
                    : digits(left).compareTo(digits(right));
            return order == 0 ? operator.endsWith("=") : (order < 0) == operator.startsWith("<");
        } else if (left instanceof Boolean x && right instanceof Boolean y && "&|^".contains(operator)) {
            return operator.equals("&") ? x && y : operator.equals("|") ? x || y : x ^ y;
        }
        return arithmetic((Number) left, (Number) right);
    }

    private Object arithmetic(Number left, Number right) {
        if (isWhole(left) && isWhole(right)) {
            long x = left.longValue();
            long y = right.longValue();
            return switch (operator) {
                case "&" -> x & y;
                case "|" -> x | y;
                case "^" -> x ^ y;
                case "<<" -> x << y;
                case ">>" -> x >> y;
                case "/" -> digits(x).divideToIntegralValue(digits(y)).longValueExact();
                default -> exact(digits(x), digits(y)).longValueExact();
            };
        } else if (!(left instanceof Double || right instanceof Double)) {
            return exact(digits(left), digits(right));
        }
        double x = left.doubleValue();
        double y = right.doubleValue();
        double result = switch (operator) {
            case "+" -> x + y;
            case "-" -> x - y;
            case "*" -> x * y;
            case "/" -> x / y;
            case "%" -> x % y;
            default -> Double.NaN;
        };
        if (!Double.isFinite(result)) {
            throw new ArithmeticException();
        }
        return result;
    }

    private BigDecimal exact(BigDecimal x, BigDecimal y) {
        return switch (operator) {
            case "+" -> x.add(y);
            case "-" -> x.subtract(y);
            case "*" -> x.multiply(y);
            case "/" -> x.divide(y, MathContext.DECIMAL128);
            case "%" -> x.remainder(y);
            default -> throw new ArithmeticException();
        };
    }

    private static Object toLong(Object value) {
        try {
            return (value instanceof Number ? digits(value) : new BigDecimal(text(value)))
                    .toBigInteger()
                    .longValueExact();
        } catch (NumberFormatException | ArithmeticException e) {
            return null;
        }
    }

    private static boolean equal(Object left, Object right) {
        return (left instanceof Number && right instanceof Number)
                ? digits(left).compareTo(digits(right)) == 0
                : Objects.equals(left, right);
    }

    private static boolean isWhole(Number number) {
        return number instanceof Integer || number instanceof Long;
    }

    private static BigDecimal digits(Object number) {
        return new BigDecimal(Number.class.cast(number).toString());
    }

    private static String text(Object value) {
        if (value instanceof Double && value.toString().contains("E")) {
            return digits(value).stripTrailingZeros().toPlainString();
        }
        return value instanceof BigDecimal number ? number.toPlainString() : Objects.toString(value, "");
    }

    private String operand(int place, int leastLevel) {
        Formula operand = operands.get(place);
        return operand.level() < leastLevel ? "(" + operand + ")" : operand.toString();
    }

    private int level() {
        return IntStream.range(0, LEVELS.size())
                .filter(i -> List.of(LEVELS.get(i).split(" ")).contains(operator))
                .findFirst()
                .orElse(LEVELS.size());
    }
}
