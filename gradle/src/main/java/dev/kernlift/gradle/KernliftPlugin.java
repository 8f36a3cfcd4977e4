package dev.kernlift.gradle;

import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.plugins.JavaPluginExtension;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.jvm.toolchain.JavaToolchainService;
import org.gradle.language.base.plugins.LifecycleBasePlugin;

/** Adds the task {@code checkKernels}, for the main source set, and makes {@code check} depend on it. */
public final class KernliftPlugin implements Plugin<Project> {
    @Override
    public void apply(Project project) {
        project.getPluginManager().apply(JavaPlugin.class);
        JavaPluginExtension java = project.getExtensions().getByType(JavaPluginExtension.class);
        JavaToolchainService toolchains = project.getExtensions().getByType(JavaToolchainService.class);
        project.getTasks().withType(CheckKernels.class).configureEach(task -> {
            task.setGroup(LifecycleBasePlugin.VERIFICATION_GROUP);
            task.getLauncher().convention(toolchains.launcherFor(java.getToolchain()));
            task.getReport().convention(
                    project.getLayout().getBuildDirectory().file("reports/kernlift/" + task.getName() + ".txt"));
        });

        SourceSet main = java.getSourceSets().getByName(SourceSet.MAIN_SOURCE_SET_NAME);
        TaskProvider<CheckKernels> check = project.getTasks().register("checkKernels", CheckKernels.class, task -> {
            task.setDescription("Reports each line of a kernel that cannot run on a device.");
            task.getClasses().from(main.getOutput().getClassesDirs());
            task.getClassPath().from(project.provider(main::getRuntimeClasspath),
                    project.provider(main::getCompileClasspath));
            task.getSourceFolders().from(main.getAllSource().getSourceDirectories());
        });
        project.getTasks().named(LifecycleBasePlugin.CHECK_TASK_NAME).configure(task -> task.dependsOn(check));
    }
}
