package dev.kernlift.fuzz.generate;

/** Constants of each primitive type: mostly small ones, and those at which arithmetic goes wrong. */
final class Literals {
    private Literals() {}

    static String of(Type type, Dice dice) {
        return switch (type.name) {
            case "boolean" -> dice.oneOf("true", "false");
            case "int" -> "(" + integer(dice) + ")";
            case "long" -> "(" + longInteger(dice) + ")";
            case "float" -> "(" + floating(dice, "Float", "f") + ")";
            case "double" -> "(" + floating(dice, "Double", "d") + ")";
            default -> "((" + type + ") (" + integer(dice) + "))";
        };
    }

    private static String integer(Dice dice) {
        return switch (dice.below(6)) {
            case 0 -> dice.oneOf("Integer.MIN_VALUE", "Integer.MAX_VALUE", "-1", "0", "1");
            case 1 -> dice.oneOf("31", "32", "33", "63", "64", "127", "128", "255", "256", "32767", "-32768", "65535");
            case 2 -> Integer.toString((int) dice.bits());
            default -> Integer.toString(dice.between(-4, 12));
        };
    }

    private static String longInteger(Dice dice) {
        return switch (dice.below(4)) {
            case 0 -> dice.oneOf("Long.MIN_VALUE", "Long.MAX_VALUE", "-1L", "0L", "1L << 32", "0xFFFFFFFFL");
            case 1 -> dice.bits() + "L";
            default -> "(long) (" + integer(dice) + ")";
        };
    }

    private static String floating(Dice dice, String box, String suffix) {
        return switch (dice.below(8)) {
            case 0 -> box + "." + dice.oneOf("NaN", "POSITIVE_INFINITY", "NEGATIVE_INFINITY", "MIN_VALUE", "MAX_VALUE");
            case 1, 2 -> dice.oneOf("0", "-0", "1", "-1", "0.5", "-0.5", "2", "0x1p31", "0x1p63", "0x1p-126") + suffix;
            default -> dice.between(-9999, 9999) + "e-" + dice.below(5) + suffix;
        };
    }
}
