package dev.kernlift.fuzz.generate;

import java.util.ArrayList;
import java.util.List;

/** A piece of Java source as a tree, in which each node knows the simpler pieces that could stand in its place. */
public final class Code {
    /** How a shrinker should treat a node. */
    public enum Role {
        /** Must stay, so that the kernel ends and its work items keep apart. */
        FIXED,
        /** One of the large independent parts of a kernel. */
        PART,
        /** A member, which can go exactly when the rest compiles without it. */
        DECLARATION,
        /** A statement or an expression. */
        DETAIL
    }

    static final Code EMPTY = of("");

    private final List<Object> parts = new ArrayList<>();
    private final List<Code> simpler = new ArrayList<>();
    private Role role = Role.FIXED;
    private Code owner;
    private Code replacement;

    private Code() {}

    /** Fills each {@code #} of the template with the next hole, which is a {@code Code} or anything printable. */
    static Code of(String template, Object... holes) {
        String[] texts = template.split("#", -1);
        if (texts.length != holes.length + 1) {
            throw new IllegalArgumentException(holes.length + " values for " + template);
        }
        Code code = new Code();
        for (int i = 0; i < holes.length; i++) {
            code.parts.add(texts[i]);
            code.parts.add(holes[i]);
        }
        code.parts.add(texts[holes.length]);
        return code;
    }

    static Code join(String separator, List<?> pieces) {
        Code code = new Code();
        for (Object piece : pieces) {
            code.parts.add(code.parts.isEmpty() ? "" : separator);
            code.parts.add(piece);
        }
        return code;
    }

    static Code lines(List<?> pieces) {
        return join("\n", pieces);
    }

    /** Marks this node as one that may be left out. */
    Code optional(Role as) {
        role = as;
        return or(EMPTY);
    }

    /** Offers another node for this one's place, to be tried before those offered earlier. */
    Code or(Code alternative) {
        role = role == Role.FIXED ? Role.DETAIL : role;
        simpler.add(0, alternative);
        return this;
    }

    /** Makes this node vanish when the declaration does. */
    Code belongingTo(Code declaration) {
        owner = declaration;
        return this;
    }

    public Role role() {
        return role;
    }

    /** What could replace this node, the simplest first. */
    public List<Code> alternatives() {
        return simpler;
    }

    /** Puts one of the alternatives in this node's place, or with null puts the node back. */
    public void replaceWith(Code alternative) {
        replacement = alternative;
    }

    /** The nodes directly below this one, after replacements. */
    public List<Code> children() {
        List<Code> children = new ArrayList<>();
        for (Object part : current().parts) {
            if (part instanceof Code child) {
                children.add(child.current());
            }
        }
        return children;
    }

    private Code current() {
        if (owner != null && owner.replacement != null) {
            return EMPTY;
        }
        return replacement == null ? this : replacement.current();
    }

    private void appendTo(StringBuilder text) {
        for (Object part : current().parts) {
            if (part instanceof Code child) {
                child.appendTo(text);
            } else {
                text.append(part);
            }
        }
    }

    /** The source, indented by its braces and without empty lines. */
    @Override
    public String toString() {
        StringBuilder flat = new StringBuilder();
        appendTo(flat);
        StringBuilder text = new StringBuilder();
        int depth = 0;
        for (String line : flat.toString().lines().map(String::strip).filter(each -> !each.isEmpty()).toList()) {
            depth -= line.startsWith("}") ? 1 : 0;
            text.append("    ".repeat(Math.max(depth, 0))).append(line).append('\n');
            depth += line.endsWith("{") ? 1 : 0;
        }
        return text.toString();
    }
}
