package dev.kernlift.fuzz.generate;

import java.util.List;
import java.util.function.BiFunction;

/** One way to write an expression of a type, or with {@link Type#VOID} a statement. */
final class Producer {
    enum Group { OPERATOR, LIBRARY, PROGRAM }

    final Type type;
    final Group group;
    final List<Type> operands;
    /** Writes the code from the scope and the operands. */
    final BiFunction<Scope, Object[], Code> writer;
    Type.Need need = Type.Need.NOTHING;
    /** Roughly how many operations it stands for once it is inlined. */
    int cost = 1;
    /** It often throws, or gives a null. */
    boolean risky;
    /** Its operands are of earlier types, so an expression can end in it. */
    boolean source;

    Producer(Type type, Group group, List<Type> operands, BiFunction<Scope, Object[], Code> writer) {
        this.type = type;
        this.group = group;
        this.operands = operands;
        this.writer = writer;
    }

    Producer needing(Type.Need place) {
        need = place;
        return this;
    }

    Producer costing(int operations) {
        cost = operations;
        return this;
    }

    Producer risky(boolean isRisky) {
        risky = isRisky;
        return this;
    }

    Producer asSource() {
        source = true;
        return this;
    }
}
