package dev.kernlift.internal.standin;

/**
 * What a device runs in the place of {@code String}'s methods of the same names, which work on the JVM's own encodings.
 * Each takes the receiver first. Only the translator reads this class, and it supplies {@code length},
 * {@code charAt}, {@code substring(int, int)} and the native methods here.
 */
public final class StringStandIns {
    /** From this release on, case is ignored in supplementary characters too. */
    private static final int FIRST_TO_FOLD_PAIRS = 16;
    private static final char LAST_OF_LATIN_1 = 0xFF;

    private StringStandIns() {
    }

    static boolean isEmpty(String text) {
        return text.length() == 0;
    }

    static int hashCode(String text) {
        int hash = 0;
        for (int i = 0; i < text.length(); i++) {
            hash = 31 * hash + at(text, i);
        }
        return hash;
    }

    static boolean equals(String text, Object other) {
        return other instanceof String && text.length() == ((String) other).length()
                && holds(text, 0, (String) other, 0, ((String) other).length());
    }

    static boolean contentEquals(String text, CharSequence other) {
        int length = other.length();
        boolean equal = length == text.length();
        for (int i = 0; equal && i < length; i++) {
            equal = at(text, i) == other.charAt(i);
        }
        return equal;
    }

    static int compareTo(String text, Object other) {
        return compareTo(text, (String) other);
    }

    static int compareTo(String text, String other) {
        int shared = Math.min(text.length(), other.length());
        for (int i = 0; i < shared; i++) {
            if (at(text, i) != at(other, i)) {
                return at(text, i) - at(other, i);
            }
        }
        return text.length() - other.length();
    }

    static boolean regionMatches(String text, int start, String other, int otherStart, int length) {
        return fit(text, start, other, otherStart, length) && holds(text, start, other, otherStart, length);
    }

    static boolean regionMatches(String text, boolean ignoreCase, int start, String other, int otherStart, int length) {
        if (!ignoreCase) {
            return regionMatches(text, start, other, otherStart, length);
        }
        return fit(text, start, other, otherStart, length) && (length <= 0
                || differenceOfFolded(text, start, start + length, other, otherStart, otherStart + length) == 0);
    }

    static boolean equalsIgnoreCase(String text, String other) {
        return other != null && text.length() == other.length() && compareToIgnoreCase(text, other) == 0;
    }

    static int compareToIgnoreCase(String text, String other) {
        int difference = differenceOfFolded(text, 0, text.length(), other, 0, other.length());
        return difference != 0 ? difference : text.length() - other.length();
    }

    static boolean startsWith(String text, String prefix) {
        return startsWith(text, prefix, 0);
    }

    static boolean startsWith(String text, String prefix, int start) {
        return start >= 0 && start <= text.length() - prefix.length() && holds(text, start, prefix, 0, prefix.length());
    }

    static boolean endsWith(String text, String suffix) {
        return startsWith(text, suffix, text.length() - suffix.length());
    }

    static boolean contains(String text, CharSequence part) {
        return indexOf(text, part.toString()) >= 0;
    }

    static int indexOf(String text, int point) {
        return find(text, point, 0, text.length());
    }

    static int indexOf(String text, int point, int from) {
        return find(text, point, Math.max(from, 0), text.length());
    }

    static int indexOf(String text, int point, int begin, int end) {
        requireRange(text, begin, end);
        return find(text, point, begin, end);
    }

    static int indexOf(String text, String part) {
        return find(text, part, 0, text.length());
    }

    static int indexOf(String text, String part, int from) {
        return find(text, part, Math.min(Math.max(from, 0), text.length()), text.length());
    }

    static int indexOf(String text, String part, int begin, int end) {
        requireRange(text, begin, end);
        return find(text, part, begin, end);
    }

    static int lastIndexOf(String text, int point) {
        return lastIndexOf(text, point, text.length());
    }

    static int lastIndexOf(String text, int point, int from) {
        for (int i = Math.min(from, text.length() - Character.charCount(point)); i >= 0; i--) {
            if (holds(text, i, point)) {
                return i;
            }
        }
        return -1;
    }

    static int lastIndexOf(String text, String part) {
        return lastIndexOf(text, part, text.length());
    }

    static int lastIndexOf(String text, String part, int from) {
        for (int i = Math.min(from, text.length() - part.length()); i >= 0; i--) {
            if (holds(text, i, part, 0, part.length())) {
                return i;
            }
        }
        return -1;
    }

    static int codePointAt(String text, int index) {
        char first = startOfCodePoint(text, index);
        return startsPair(text, index, text.length()) ? Character.toCodePoint(first, at(text, index + 1)) : first;
    }

    static int codePointBefore(String text, int index) {
        char last = endOfCodePoint(text, index);
        return index > 1 && startsPair(text, index - 2, index)
                ? Character.toCodePoint(at(text, index - 2), last) : last;
    }

    static int codePointCount(String text, int begin, int end) {
        return Character.codePointCount(text, begin, end);
    }

    static int offsetByCodePoints(String text, int index, int offset) {
        return Character.offsetByCodePoints(text, index, offset);
    }

    static String concat(String text, String other) {
        // Unlike +, it throws for null.
        return text + other.toString();
    }

    static String substring(String text, int begin) {
        if (release() <= 11 && (begin < 0 || begin > text.length())) {
            throw new StringIndexOutOfBoundsException(begin < 0 ? begin : text.length() - begin);
        }
        return text.substring(begin, text.length());
    }

    static CharSequence subSequence(String text, int begin, int end) {
        return text.substring(begin, end);
    }

    static String trim(String text) {
        int begin = 0;
        int end = text.length();
        while (begin < end && at(text, begin) <= ' ') {
            begin++;
        }
        while (begin < end && at(text, end - 1) <= ' ') {
            end--;
        }
        return text.substring(begin, end);
    }

    static boolean isBlank(String text) {
        return stripLeading(text).isEmpty();
    }

    static String strip(String text) {
        return stripTrailing(stripLeading(text));
    }

    /** No supplementary character is white space, so there is no need to look for pairs. */
    static String stripLeading(String text) {
        int begin = 0;
        while (begin < text.length() && Character.isWhitespace(at(text, begin))) {
            begin++;
        }
        return text.substring(begin, text.length());
    }

    static String stripTrailing(String text) {
        int end = text.length();
        while (end > 0 && Character.isWhitespace(at(text, end - 1))) {
            end--;
        }
        return text.substring(0, end);
    }

    /** {@code charAt} for an index that is known to be inside the string. */
    private static native char at(String text, int index);

    /** These three throw what {@code codePointAt}, {@code codePointBefore} and {@code substring} do. */
    private static native char startOfCodePoint(String text, int index);

    private static native char endOfCodePoint(String text, int index);

    private static native void requireRange(String text, int begin, int end);

    /** That of the JDK whose strings these are, as a constant. */
    private static native int release();

    /** It avoids longs, which some devices lack. */
    private static boolean fit(String text, int start, String other, int otherStart, int length) {
        return start >= 0 && otherStart >= 0 && length <= text.length() - start
                && length <= other.length() - otherStart;
    }

    private static boolean holds(String text, int start, String other, int otherStart, int length) {
        for (int i = 0; i < length; i++) {
            if (at(text, start + i) != at(other, otherStart + i)) {
                return false;
            }
        }
        return true;
    }

    private static boolean holds(String text, int index, int point) {
        if (!Character.isSupplementaryCodePoint(point)) {
            return at(text, index) == point;
        }
        return at(text, index) == Character.highSurrogate(point)
                && at(text, index + 1) == Character.lowSurrogate(point);
    }

    private static int find(String text, int point, int begin, int end) {
        for (int i = begin; i <= end - Character.charCount(point); i++) {
            if (holds(text, i, point)) {
                return i;
            }
        }
        return -1;
    }

    private static int find(String text, String part, int begin, int end) {
        for (int i = begin; i <= end - part.length(); i++) {
            if (holds(text, i, part, 0, part.length())) {
                return i;
            }
        }
        return -1;
    }

    private static boolean startsPair(String text, int index, int end) {
        return index + 1 < end && Character.isSurrogatePair(at(text, index), at(text, index + 1));
    }

    /** Between the first characters of the two ranges that differ in more than their case; 0 if none do. */
    private static int differenceOfFolded(String text, int begin, int end, String other, int otherBegin, int otherEnd) {
        for (int i = begin, j = otherBegin; i < end && j < otherEnd; i++, j++) {
            int difference = differenceOfFolded(at(text, i), at(other, j));
            if (difference != 0 && release() >= FIRST_TO_FOLD_PAIRS) {
                int point = pointAround(text, i, begin, end);
                int otherPoint = pointAround(other, j, otherBegin, otherEnd);
                // The JDK looks for pairs only if it keeps both strings as UTF-16.
                if (Math.max(point, otherPoint) > Character.MAX_VALUE && !isLatin1(text) && !isLatin1(other)) {
                    difference = differenceOfFolded(point, otherPoint);
                    i += startsPair(text, i, end) ? 1 : 0;
                    j += startsPair(other, j, otherEnd) ? 1 : 0;
                }
            }
            if (difference != 0) {
                return difference;
            }
        }
        return 0;
    }

    private static int differenceOfFolded(int point, int other) {
        return point == other ? 0 : fold(point) - fold(other);
    }

    private static int fold(int point) {
        return Character.toLowerCase(Character.toUpperCase(point));
    }

    /** The code point that the char at this index is part of, as far as the range shows. */
    private static int pointAround(String text, int index, int begin, int end) {
        int first = index > begin && startsPair(text, index - 1, end) ? index - 1 : index;
        return startsPair(text, first, end) ? Character.toCodePoint(at(text, first), at(text, first + 1))
                : at(text, index);
    }

    private static boolean isLatin1(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (at(text, i) > LAST_OF_LATIN_1) {
                return false;
            }
        }
        return true;
    }
}
