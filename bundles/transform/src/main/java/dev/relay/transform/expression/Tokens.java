package dev.relay.transform.expression;

import java.util.List;

/** A place in a list of tokens that ends with {@code END}. */
public final class Tokens {
    private final List<Token> all;
    private int at;

    public Tokens(List<Token> all) {
        this.all = all;
    }

    public Token peek() {
        return peek(0);
    }

    public Token peek(int ahead) {
        return all.get(Math.min(at + ahead, all.size() - 1));
    }

    public Token next() {
        Token token = peek();
        at++;
        return token;
    }

    public boolean atEnd() {
        return peek().kind() == Token.Kind.END;
    }

    /** Steps over the symbol if it is next. */
    public boolean take(String symbol) {
        boolean found = peek().is(symbol);
        at += found ? 1 : 0;
        return found;
    }

    public void expect(String symbol, String purpose) {
        if (!take(symbol)) {
            throw peek().error("\"" + symbol + "\" should be here, " + purpose + ", and not " + peek().shown());
        }
    }

    /** Reads a name. One without backticks may have dots, unless the last part is a method. */
    public Token name(String what) {
        Token first = next();
        if (!first.isName()) {
            throw first.error(what + " should be here, and not " + first.shown()
                    + (first.kind() == Token.Kind.NUMBER ? "; a name that starts with a digit needs backticks" : ""));
        }
        Token name = first;
        while (first.kind() == Token.Kind.NAME
                && peek().is(".")
                && !peek(2).is("(")
                && (peek(1).kind() == Token.Kind.NAME || peek(1).kind() == Token.Kind.NUMBER)) {
            next();
            Token part = next();
            name = new Token(
                    first.kind(),
                    name.text() + "." + part.text(),
                    first.file(),
                    first.line(),
                    first.column(),
                    first.offset(),
                    part.end());
        }
        return name;
    }
}
