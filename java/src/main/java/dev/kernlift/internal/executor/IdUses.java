package dev.kernlift.internal.executor;

import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.internal.bytecode.Instruction;
import dev.kernlift.internal.bytecode.LoadedCode;
import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.bytecode.Opcodes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads from a kernel's bytecode what it does with its ids. Code that cannot be followed only costs speed. */
public final class IdUses {
    /** How many bytes of code it follows for one answer. The JIT compiles no longer method either. */
    private static final int MOST_BYTES = 8000;
    private static final int DEEPEST_CALL = 16;

    private final List<Class<?>> classes;
    private final LoadedCode loaded;
    private final List<String> own = new ArrayList<>();
    /** By method and arguments. Null while it is being followed. */
    private final Map<List<Object>, IdFlow> flows = new HashMap<>();
    private final Map<String, Integer> fields = new HashMap<>();
    private int bytesLeft;
    private int depth;

    private IdUses(List<Class<?>> classes, LoadedCode loaded) {
        this.classes = classes;
        this.loaded = loaded;
        for (Class<?> type : classes) {
            own.add(type.getName().replace('.', '/'));
        }
    }

    /**
     * The order in which consecutive items of {@code run()} are likeliest to touch neighbouring memory.
     *
     * @param classes the kernel's class and then its superclasses, as far as they are the user's
     */
    public static Order bestOrder(List<Class<?>> classes, LoadedCode code) {
        IdFlow run = new IdUses(classes, code).followRun();
        return run == null ? Order.XYZ : Order.byCost(run.costs());
    }

    /** Whether {@code run()} is seen to store by no global id, unless with a local id. The classes are as above. */
    public static boolean storesToSlotsOnly(List<Class<?>> classes, LoadedCode code) {
        IdFlow run = new IdUses(classes, code).followRun();
        return run != null && !run.storesByGlobalId();
    }

    /** Whether items with the same local id may, because of it, store to the same place. The classes are as above. */
    public static boolean sharesByLocalId(List<Class<?>> classes, LoadedCode loaded) {
        IdUses uses = new IdUses(classes, loaded);
        for (String name : uses.own) {
            ClassOutline outline = uses.outline(name);
            if (outline == null) {
                return true;
            }
            for (byte[] code : outline.callersOf("getLocalId")) {
                IdFlow flow = code.length > MOST_BYTES ? null : uses.flow(outline, code, new int[0]);
                if (flow == null || flow.leaksLocalId()) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Whether a method has no effect: one of {@code Math}, or one of {@code Kernel} from numbers to a number. */
    boolean isArithmetic(Member method) {
        return "java/lang/Math".equals(method.owner) || own.contains(method.owner) && method.isOfNumbers()
                && declarer(own.get(0), method) == null;
    }

    /** The flow through the method that a call runs; null if it is not followed. */
    IdFlow follow(Instruction call, int[] arguments) {
        Member method = call.member;
        if (!own.contains(method.owner)) {
            return IdValues.hasIds(IdValues.mix(arguments)) ? follow(method.owner, method, arguments) : null;
        }
        return follow(call.opcode == Opcodes.INVOKEVIRTUAL ? own.get(0) : method.owner, method, arguments);
    }

    void store(Member field, int value) {
        fields.put(field.name, load(field) | value);
    }

    /** What has been seen to be stored in any field of that name. */
    int load(Member field) {
        return fields.getOrDefault(field.name, 0);
    }

    private IdFlow followRun() {
        bytesLeft = MOST_BYTES;
        return follow(own.get(0), new Member(own.get(0), "run", "()V"), new int[1]);
    }

    private IdFlow follow(String receiver, Member method, int[] arguments) {
        ClassOutline outline = bytesLeft > 0 && depth < DEEPEST_CALL ? declarer(receiver, method) : null;
        if (outline == null) {
            return null;
        }
        byte[] code = outline.codeOf(method);
        List<Object> key = List.of(code, Arrays.toString(arguments));
        if (!flows.containsKey(key) && code.length <= bytesLeft) {
            bytesLeft -= code.length;
            flows.put(key, null);
            flows.put(key, flow(outline, code, arguments));
        }
        return flows.get(key);
    }

    private IdFlow flow(ClassOutline outline, byte[] code, int[] arguments) {
        depth++;
        try {
            return new IdFlow(this, outline, code, arguments);
        } catch (IllegalArgumentException | IndexOutOfBoundsException | NegativeArraySizeException unreadable) {
            return null;
        } finally {
            depth--;
        }
    }

    /** The first class from the receiver's upwards that has code for a method, those of Java and Kernlift aside. */
    private ClassOutline declarer(String receiver, Member method) {
        for (String name = receiver; name != null && !name.startsWith("java/")
                && own.contains(name) == own.contains(receiver);) {
            ClassOutline outline = outline(name);
            if (outline == null || outline.codeOf(method) != null) {
                return outline;
            }
            name = outline.superName();
        }
        return null;
    }

    private ClassOutline outline(String name) {
        Class<?> type = own.contains(name) ? classes.get(own.indexOf(name)) : LoadedCode.find(name, classes.get(0));
        return type == null ? null : loaded.outline(type);
    }
}
