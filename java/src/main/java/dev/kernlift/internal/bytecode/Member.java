package dev.kernlift.internal.bytecode;

import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;

/** A field or method, by the class through which it is named. A lambda's call site has no such class. */
public final class Member {
    public final String owner;
    public final String name;
    public final String descriptor;
    private final String signature;

    public Member(String owner, String name, String descriptor) {
        this.owner = owner;
        this.name = name;
        this.descriptor = descriptor;
        signature = name + descriptor;
    }

    public static Member of(Method method) {
        MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        return new Member(null, method.getName(), type.toMethodDescriptorString());
    }

    /** What tells a method from the others of its class. */
    public String signature() {
        return signature;
    }

    /** Whether a field has this type. A shrinker may give fields of different types one name. */
    public boolean holds(Class<?> type) {
        return MethodType.methodType(type).toMethodDescriptorString().equals("()" + descriptor);
    }

    /** Whether a method has a parameter of one of some classes. */
    public boolean takesAny(List<String> classNames) {
        return describesAny(descriptor.substring(0, descriptor.indexOf(')')), classNames);
    }

    /** The stack slots of a field's value or a method's result. */
    public int valueSlots() {
        return slots(descriptor.charAt(descriptor.indexOf(')') + 1));
    }

    /** The stack slots of a method's arguments, without the receiver. */
    public int parameterSlots() {
        int count = 0;
        for (int at = 1; descriptor.charAt(at) != ')'; at++) {
            count += slots(descriptor.charAt(at));
            while (descriptor.charAt(at) == '[') {
                at++;
            }
            at = descriptor.charAt(at) == 'L' ? descriptor.indexOf(';', at) : at;
        }
        return count;
    }

    /** Whether a method takes only primitives and gives one. */
    public boolean isOfNumbers() {
        return !descriptor.contains("[") && !descriptor.contains(";") && valueSlots() > 0;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Member && Objects.equals(owner, ((Member) other).owner)
                && signature().equals(((Member) other).signature());
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    private static int slots(char type) {
        return type == 'V' ? 0 : type == 'J' || type == 'D' ? 2 : 1;
    }

    static boolean describesAny(String descriptor, List<String> classNames) {
        for (String name : classNames) {
            int at = descriptor.indexOf(name);
            if (at > 0 && descriptor.charAt(at - 1) == 'L' && descriptor.startsWith(";", at + name.length())) {
                return true;
            }
        }
        return false;
    }
}
