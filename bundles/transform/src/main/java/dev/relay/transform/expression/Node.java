package dev.relay.transform.expression;

/** A compiled expression, or a part of one. */
public interface Node {
    /** Computes into {@code out}, or throws {@link Failure}. */
    void evaluate(Scope scope, Value out);

    /** A literal. */
    record Constant(Value value) implements Node {
        @Override
        public void evaluate(Scope scope, Value out) {
            out.view(value);
        }
    }
}
