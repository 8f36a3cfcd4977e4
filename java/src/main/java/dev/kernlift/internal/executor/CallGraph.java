package dev.kernlift.internal.executor;

import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.internal.bytecode.Instruction;
import dev.kernlift.internal.bytecode.LoadedCode;
import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.bytecode.MethodCode;
import dev.kernlift.internal.bytecode.Opcodes;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the methods that a kernel's {@code run()} may reach and that may touch the kernel: those of its own classes,
 * and of any other class that names one of its supertypes. A virtual call is followed into the kernel and into the
 * objects that this code makes. If it is handed the kernel, it is also followed into the classes and lambdas of the
 * kernel's nest.
 */
final class CallGraph {
    private static final String CONSTRUCTOR = "<init>";

    private final LoadedCode code;
    private final Class<?> kernel;
    private final Class<?> api;
    private final List<String> supertypeNames = new ArrayList<>();
    private final List<MethodCode> methods = new ArrayList<>();
    private final Set<List<Object>> seen = new HashSet<>();
    private final Set<Class<?>> receivers = new LinkedHashSet<>();
    private final Set<Member> virtualCalls = new LinkedHashSet<>();
    private boolean isComplete = true;
    private boolean handsKernelOver;

    /** The classes are the kernel's and then its superclasses, as far as they are the user's. */
    CallGraph(List<Class<?>> classes, LoadedCode code) {
        this.code = code;
        kernel = classes.get(0);
        api = classes.get(classes.size() - 1).getSuperclass();
        for (Class<?> type : supertypesOf(kernel)) {
            if (!isOutside(type)) {
                supertypeNames.add(nameOf(type));
            }
        }
        receivers.add(kernel);
        try {
            reach(kernel, new Member(null, "run", "()V"));
            // The list grows on the way.
            for (int next = 0; next < methods.size(); next++) {
                followCalls(methods.get(next));
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException | LinkageError unreadable) {
            isComplete = false;
        }
    }

    List<MethodCode> methods() {
        return methods;
    }

    /** False if some code that may touch the kernel could not be found or read. */
    boolean isComplete() {
        return isComplete;
    }

    /** Whether the kernel is an argument of some call, or is captured by a lambda or an inner object. */
    boolean handsKernelOver() {
        return handsKernelOver;
    }

    /** Whether the method's {@code this} may be the kernel. */
    boolean isOwn(MethodCode method) {
        return !method.isStatic() && method.owner.isAssignableFrom(kernel);
    }

    private void followCalls(MethodCode method) {
        for (int number = 0; number < method.instructions.size(); number++) {
            Instruction instruction = method.instructions.get(number);
            if (instruction.opcode == Opcodes.INVOKEDYNAMIC) {
                followLambda(method, instruction);
            } else if (instruction.isCall()) {
                follow(method, instruction.member, instruction.isVirtualCall());
            }
            Instruction taker = isOwn(method) && method.loadsThis(number) ? method.callTaking(number) : null;
            if (taker != null) {
                handOver(method, taker);
            } else if (instruction.isVirtualCall() && instruction.member.takesAny(supertypeNames)) {
                handOver(method, instruction);
            }
        }
    }

    private void followLambda(MethodCode method, Instruction callSite) {
        for (Member target : method.outline.targetsOf(callSite.constant())) {
            follow(method, target, !CONSTRUCTOR.equals(target.name));
        }
    }

    private void follow(MethodCode caller, Member callee, boolean isVirtual) {
        Class<?> owner = LoadedCode.find(callee.owner, caller.owner);
        if (owner == null) {
            return;
        }
        reach(owner, callee);
        if (CONSTRUCTOR.equals(callee.name) && !isOutside(owner) && receivers.add(owner)) {
            reachCallbacks(owner);
            for (Member earlier : virtualCalls) {
                dispatch(earlier, owner);
            }
        } else if (isVirtual && virtualCalls.add(callee)) {
            for (Class<?> receiver : receivers) {
                dispatch(callee, receiver);
            }
        }
    }

    /** Follows a call that takes the kernel as an argument. A lambda that captures the kernel calls nothing yet. */
    private void handOver(MethodCode caller, Instruction call) {
        handsKernelOver = true;
        if (call.opcode == Opcodes.INVOKEDYNAMIC) {
            if (call.member.name.startsWith("makeConcat")) {
                reachCallbacks(kernel);
            }
            return;
        }
        Class<?> owner = LoadedCode.find(call.member.owner, caller.owner);
        if (owner == null || owner.isAssignableFrom(kernel)) {
            return;
        }
        if (isOutside(owner) && !"java.util.function".equals(owner.getPackageName())) {
            reachCallbacks(kernel);
        } else if (call.isVirtualCall()) {
            boolean isFound = dispatchInNest(call.member) | reach(owner, call.member);
            for (Class<?> receiver : receivers) {
                isFound |= dispatch(call.member, receiver);
            }
            isComplete &= isFound;
        }
    }

    private boolean dispatchInNest(Member call) {
        boolean isFound = false;
        for (Class<?> member : kernel.getNestMembers()) {
            isFound |= dispatch(call, member);
            ClassOutline outline = code.outline(member);
            for (Member body : outline == null ? List.<Member>of() : outline.lambdasFor(call)) {
                Class<?> owner = LoadedCode.find(body.owner, member);
                isFound |= owner != null && reach(owner, body);
            }
        }
        return isFound;
    }

    private boolean dispatch(Member call, Class<?> receiver) {
        for (Class<?> type : supertypesOf(receiver)) {
            if (nameOf(type).equals(call.owner)) {
                return reach(receiver, call);
            }
        }
        return false;
    }

    /** The JDK may call any method of an object that one of its own types declares. */
    private void reachCallbacks(Class<?> receiver) {
        for (Class<?> type : supertypesOf(receiver)) {
            for (Method method : LoadedCode.isOfJdk(type) ? type.getMethods() : new Method[0]) {
                reach(receiver, Member.of(method));
            }
        }
    }

    /** Takes in the code that a class has or inherits for a method, and says whether there is any. */
    private boolean reach(Class<?> receiver, Member method) {
        for (Class<?> type : supertypesOf(receiver)) {
            if (isOutside(type)) {
                continue;
            }
            ClassOutline outline = code.outline(type);
            isComplete &= outline != null || !type.isAssignableFrom(kernel);
            if (outline != null && outline.codeOf(method) != null) {
                if (outline.mentionsAnyType(supertypeNames) && seen.add(List.of(type, method.signature()))) {
                    methods.add(new MethodCode(type, outline, method));
                }
                return true;
            }
        }
        return false;
    }

    /** Whether the class is the JDK's, or {@code Kernel} or one above it. */
    private boolean isOutside(Class<?> type) {
        return type.isArray() || LoadedCode.isOfJdk(type) || type.isAssignableFrom(api);
    }

    /** In the order in which a method is looked up: the class itself, its superclasses, and then the interfaces. */
    private static List<Class<?>> supertypesOf(Class<?> start) {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> type = start; type != null; type = type.getSuperclass()) {
            types.add(type);
        }
        for (int next = 0; next < types.size(); next++) {
            for (Class<?> implemented : types.get(next).getInterfaces()) {
                if (!types.contains(implemented)) {
                    types.add(implemented);
                }
            }
        }
        return types;
    }

    private static String nameOf(Class<?> type) {
        return type.getName().replace('.', '/');
    }
}
