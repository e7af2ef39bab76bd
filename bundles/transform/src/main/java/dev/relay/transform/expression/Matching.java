package dev.relay.transform.expression;

import java.util.function.Function;
import java.util.function.Predicate;

/** The operators that match text against a pattern. */
final class Matching {
    private Matching() {}

    static Node node(String symbol, Node text, Node pattern, Token at) {
        Function<String, Predicate<String>> compiler =
                symbol.equals("~~") ? Wildcards::compile : source -> Regex.of(source)::isFoundIn;
        Predicate<String> fixed;
        try {
            fixed = pattern instanceof Node.Constant constant
                    ? compiler.apply(constant.value().text())
                    : null;
        } catch (Failure e) {
            throw at.error(e.getMessage());
        }
        boolean wanted = !symbol.equals("!~");
        return (scope, out) -> {
            text.evaluate(scope, out);
            int held = scope.held();
            Value source = scope.push(pattern);
            if (out.isNull() || source.isNull()) {
                out.setNull();
            } else {
                out.setBoolean((fixed != null ? fixed : compiler.apply(source.text())).test(out.text()) == wanted);
            }
            scope.release(held);
        };
    }
}
