package dev.relay.transform.expression;

import dev.relay.api.function.Call;
import dev.relay.api.function.RuleFunction;
import java.io.IOException;

/** A function of our own, written as a vendor would write one. */
record BuiltIn(String signature, String help, Body body) implements RuleFunction {
    /** What it does. */
    interface Body {
        void apply(Call call) throws IOException;
    }

    @Override
    public void apply(Call call) throws IOException {
        body.apply(call);
    }
}
