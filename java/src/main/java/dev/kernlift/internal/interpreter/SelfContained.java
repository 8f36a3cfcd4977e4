package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Member;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * The JDK's objects that serial code leans on, and whose methods cannot be interpreted but change only a few fields of
 * their own. The JVM runs those once the fields are journalled, and no array has to come home.
 */
final class SelfContained {
    private static final Set<String> OF_BUILDERS = Set.of("append", "length", "toString");

    /** Null where the JDK has other fields than these. */
    private static final List<FieldLink> RANDOM = find("java/util/Random seed Ljava/util/concurrent/atomic/AtomicLong;",
            "java/util/concurrent/atomic/AtomicLong value J", "java/util/Random haveNextNextGaussian Z",
            "java/util/Random nextNextGaussian D");
    /** An append stores only past the count, or to a new array. */
    private static final List<FieldLink> BUILDER = find("java/lang/AbstractStringBuilder value [B",
            "java/lang/AbstractStringBuilder coder B", "java/lang/AbstractStringBuilder count I");

    private SelfContained() {
    }

    static boolean covers(Object receiver, Callee callee) {
        return callee.takesValues && (receiver.getClass() == Random.class && RANDOM != null
                && callee.name.name.startsWith("next")
                || receiver instanceof StringBuilder && BUILDER != null && OF_BUILDERS.contains(callee.name.name));
    }

    /** Gives each field that such a call may change, with its holder. */
    static void forEachField(Object object, BiConsumer<Object, FieldLink> use) {
        if (object instanceof Random) {
            use.accept(RANDOM.get(0).reference(object), RANDOM.get(1));
        }
        for (FieldLink field : object instanceof Random ? RANDOM.subList(2, RANDOM.size()) : BUILDER) {
            use.accept(object, field);
        }
    }

    /** Each field is given by its class, name and descriptor. */
    private static List<FieldLink> find(String... fields) {
        FieldLink[] links = new FieldLink[fields.length];
        try {
            for (int index = 0; index < links.length; index++) {
                String[] parts = fields[index].split(" ");
                Member field = new Member(parts[0], parts[1], parts[2]);
                links[index] = new FieldLink(ClassCode.of(Object.class), field, false);
            }
        } catch (LinkageError absent) {
            return null;
        }
        return List.of(links);
    }
}
