package dev.kernlift.gradle;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipException;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.IgnoreEmptyDirectories;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.Nested;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.SkipWhenEmpty;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.VerificationException;
import org.gradle.jvm.toolchain.JavaLauncher;
import org.gradle.process.ExecOperations;
import org.gradle.work.DisableCachingByDefault;

/** Runs {@code check} of the Kernlift jar that the project depends on, and so judges as the program will. */
@DisableCachingByDefault(because = "The report names files by their absolute paths")
public abstract class CheckKernels extends DefaultTask {
    /** The folders or jars in which to find kernels. */
    @InputFiles
    @SkipWhenEmpty
    @IgnoreEmptyDirectories
    @PathSensitive(PathSensitivity.RELATIVE)
    public abstract ConfigurableFileCollection getClasses();

    /** What those classes use, Kernlift included. */
    @Classpath
    public abstract ConfigurableFileCollection getClassPath();

    /** Where the files that the report names are. */
    @Internal
    public abstract ConfigurableFileCollection getSourceFolders();

    /** Classes that are meant to run in Java. A name covers those nested in it, and a star stands for anything. */
    @Input
    public abstract ListProperty<String> getExcludes();

    /** The Java whose library the kernels call. */
    @Nested
    public abstract Property<JavaLauncher> getLauncher();

    @OutputFile
    public abstract RegularFileProperty getReport();

    @Inject
    protected abstract ExecOperations getProcesses();

    @TaskAction
    public void check() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        List<String> command = List.of(getLauncher().get().getExecutablePath().toString(), "@" + writeArguments());
        int status = getProcesses().exec(process -> {
            process.commandLine(command);
            // The progress of a long check is on the standard error, which goes straight to the console.
            process.setStandardOutput(bytes).setIgnoreExitValue(true);
        }).getExitValue();

        String report = bytes.toString(StandardCharsets.UTF_8);
        Files.writeString(getReport().get().getAsFile().toPath(), report);
        if (status != 0) {
            getLogger().error(report);
            throw new VerificationException("Kernlift's check failed; see the errors above.");
        }
        if (report.contains("note[") || report.contains("warning[")) {
            getLogger().warn(report);
        }
    }

    /** A class path can be longer than a command line. */
    private Path writeArguments() throws IOException {
        List<String> words = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8",
                "-Dstdout.encoding=UTF-8", "-jar", findKernlift().toString(), "check",
                "--class-path=" + getClassPath().filter(File::exists).getAsPath(),
                "--source-path=" + getSourceFolders().getAsPath()));
        getExcludes().get().forEach(pattern -> words.add("--exclude=" + pattern));
        getClasses().filter(File::exists).forEach(path -> words.add(path.toString()));
        words.replaceAll(word -> '"' + word.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
        // The launcher reads the file as it does a command line, in the encoding that the system has for file names.
        Charset encoding = Charset.forName(System.getProperty("sun.jnu.encoding", Charset.defaultCharset().name()));
        for (String word : words) {
            if (!encoding.newEncoder().canEncode(word)) {
                throw new GradleException("Java cannot be given " + word + " in this system's encoding, " + encoding
                        + ". Rename the folder or class, or run Gradle in a UTF-8 locale.");
            }
        }
        return Files.write(getTemporaryDir().toPath().resolve("arguments"), words, encoding);
    }

    private File findKernlift() throws IOException {
        for (File entry : getClassPath()) {
            if (entry.isFile() && mainClassOf(entry).startsWith("dev.kernlift.internal.")) {
                return entry;
            }
        }
        throw new GradleException("Kernlift is not on the class path of " + getPath()
                + ". Add dev.kernlift:kernlift to the project's dependencies.");
    }

    private static String mainClassOf(File file) throws IOException {
        try (JarFile jar = new JarFile(file)) {
            Manifest manifest = jar.getManifest();
            return manifest == null ? ""
                    : manifest.getMainAttributes().getOrDefault(Attributes.Name.MAIN_CLASS, "").toString();
        } catch (ZipException noJar) {
            return "";
        }
    }
}
