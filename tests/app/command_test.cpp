#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

#include "kscope/import/open.hpp"
#include "kscope/store/store.hpp"
#include "kscope/tensor/npy.hpp"
#include "program.hpp"
#include "support/kernel_checks.hpp"

namespace kscope::test {

class CommandTest : public QObject {
  Q_OBJECT

  static QJsonArray rows(const Ended& ended) { return QJsonDocument::fromJson(ended.out.c_str()).array(); }

 private slots:
  void init() { enter_fresh_folder(); }

  void savesPytorchsOutputsAndGradients() {
    KSCOPE_NEEDS_SHARED();
    for (const Path& folder : cases_in(KSCOPE_SHARED "/reference/run")) {
      for (const auto& [graph, fuse] : {std::pair("torchscript.txt", "on"), {"export.txt", "off"}}) {
        const Path out = fresh_folder() / "out";
        KSCOPE_STATUS(quick_run({folder / graph, "--requires-grad", "--fuse", fuse, "--inputs",
                                 folder / "inputs", "--save", out}),
                      0);
        for (const char* kind : {"outputs", "grads"}) {
          for (const auto& right : std::filesystem::directory_iterator(folder / kind)) {
            const Tensor saved = read_npy(out / kind / right.path().filename()).value();
            QVERIFY(relative_error(saved, read_npy(right).value()) < 1e-4);
          }
        }
      }
    }
  }

  void backwardIsTimedUnderItsOwnScope() {
    KSCOPE_STATUS(quick_run({"gemm", "--set", "m=8", "--requires-grad=on,off"}), 0);
    const Run run = latest_run();
    QCOMPARE(std::ranges::count(run.scopes, "backward", &Scope::name), 1);
    const auto gradient = std::ranges::find(run.scopes, "%a.grad aten::matmul_backward", &Scope::name);
    QVERIFY(gradient != run.scopes.end());
    QCOMPARE(run.scopes[gradient->parent.value()].name, "backward");
    QCOMPARE(find_measure<std::string>(gradient->measures, "forward node"), "%c aten::matmul");
    QCOMPARE(run.graphs[gradient->node.value().graph].label(gradient->node->node), gradient->name);
  }

  void anEarlierRunsSavedTensorsAreKeptAndNamed() {
    const Path out = fresh_folder();
    KSCOPE_STATUS(quick_run({"gemm", "--set", "m=8", "--requires-grad", "--save", out}), 0);
    QVERIFY(latest_run().warnings.empty());
    KSCOPE_STATUS(quick_run({"gemm", "--set", "m=8", "--save", out}), 0);
    KSCOPE_CONTAINS(latest_run().warnings.at(0), "grads/0.npy, like 1 more, was there before");
    QVERIFY(std::filesystem::exists(out / "grads/1.npy"));
  }

  void everySizeWithoutAValueIsNamedAtOnce() {
    const Path graph = file_with(
        "dynamic.txt", "graph(%x : Float(s1, s2)):\n  %y : Tensor = aten::relu(%x)\n  return (%y)\n");
    KSCOPE_CONTAINS(quick_run({graph}).err, "--set s1=... --set s2=...");
  }

  void whatTheCpuLacksIsSkipped() {
    KSCOPE_STATUS(quick_run({"spmm", "--set", "m=64", "--dtype", "f32,f16", "--density", "0.5"}), 0);
    const Run run = latest_run();
    QCOMPARE(run.results.at(0).status, Status::ok);
    QCOMPARE(run.results.at(1).status, Status::skipped);
    KSCOPE_CONTAINS(said(run.results[1], measure::reason), "16-bit");
  }

  void defaultSuiteIsCheckedAndTimed() {
    KSCOPE_STATUS(quick_run({}), 0);
    const Run run = latest_run();
    QCOMPARE(run.results.size(), 13U);
    for (const CaseResult& result : run.results) {
      QCOMPARE(result.clock, Clock::host);
      QVERIFY(result.samples.size() >= 10 && result.time_ns > 0 && result.scope && result.graph);
      for (const char* name : {measure::check, measure::bandwidth, measure::stopped})
        QVERIFY2(said(result, name) != "absent", name);
    }
    const CaseResult& gemm = run.results[1];
    QCOMPARE(find_measure<double>(gemm.measures, measure::compute).value(),
             2e9 * 512 * 512 * 512 / gemm.time_ns.value());
    for (const char* vital : {"Host", "CPU", "OS", "Build", "Command", "Method"})
      QVERIFY2(std::ranges::count(run.vitals, vital, &VitalRecord::vital) > 0, vital);
    QVERIFY(!run.series.empty());
  }

  void peaksAreMeasuredOnce() {
    const Arguments arguments{"run", "gemm", "--device", "cpu", "--budget", "2ms"};
    const Ended first = kernelscope(arguments);
    if (first.err.find("too busy") != std::string::npos) QSKIP("the machine is too busy");
    KSCOPE_CONTAINS(first.err, "Measuring the peak");
    const Ended again = kernelscope(arguments);
    KSCOPE_CONTAINS(again.out, "-bound");
    QVERIFY(again.err.find("Measuring the peak") == std::string::npos);
  }

  void listsMultiplyAndModesStayApart() {
    const Ended ended = quick_run({"softmax", "--set", "rows=2,3", "--set", "cols=8:32:x2", "--dtype",
                                   "f16,f64,f16", "--mode", "hot,graph", "--format", "json"});
    QCOMPARE(ended.status, 0);
    const QJsonArray all = rows(ended);
    QCOMPARE(all.size(), 2 * 3 * 2 * 2);
    for (const auto& row : all) QCOMPARE(row[u"status"].toString(), row[u"mode"] == "hot" ? "ok" : "skipped");
  }

  void threeRunsShareOneHeaderAndReopen() {
    put_file("h.csv", "");
    for (const std::string build : {"r1", "r2", "r3"})
      KSCOPE_STATUS(quick_run({"lstm_cell", "--tags", "build:" + build, "--output", "h.csv", "--append"}), 0);
    const QString text = QString::fromStdString(text_of("h.csv"));
    QVERIFY(text.startsWith("build,run,timestamp,name,"));
    QCOMPARE(text.count("time_ns"), 1);
    const std::vector<Run> stored = read_store(default_store()).value();
    const std::vector<Run> appended = open({"h.csv"}).value();
    QCOMPARE(appended.size(), 3U);
    for (std::size_t i = 0; i < appended.size(); ++i) {
      QCOMPARE(appended[i].tags, stored.at(i).tags);
      QCOMPARE(appended[i].results.at(0).time_ns, stored[i].results.at(0).time_ns);
    }

    const auto table = [](const char* name) {
      return rows(kernelscope({"export", "@build=r2", "--table", name, "--format", "json"}));
    };
    QCOMPARE(table("timers").size(), std::ssize(stored[1].scopes));
    QCOMPARE(table("vitals").size(), std::ssize(stored[1].vitals));
    QCOMPARE(table("samples").size(), std::ssize(stored[1].results[0].samples));
    const QJsonArray nodes = table("nodes");
    QCOMPARE(std::count_if(nodes.begin(), nodes.end(),
                           [](const auto& node) { return node[u"time_ns"].toDouble() > 0; }),
             12);
    const std::string shown = kernelscope({"show"}).out;
    for (const char* part : {"build:r3", "Timers", "aten::sigmoid", "uses = [", "Vitals"})
      KSCOPE_CONTAINS(shown, part);
  }

  void csvGoesToTheConsoleOnlyWithoutAFile() {
    const Ended piped = quick_run({"copy", "--set", "n=8", "--format", "csv"});
    QVERIFY(piped.out.starts_with("run,timestamp,name,n,"));
    QCOMPARE(std::ranges::count(piped.out, '\n'), 2);
    KSCOPE_CONTAINS(piped.err, "copy n=8");
    QVERIFY(
        quick_run({"copy", "--set", "n=8", "--format", "csv", "-o", "a.csv"}).out.starts_with("copy n=8"));
    KSCOPE_STATUS(kernelscope({"export", "@latest", "-o", "b.csv"}), 0);
    QCOMPARE(text_of("b.csv"), text_of("a.csv"));
  }

  void recordsTheCommitOfTheWorkingFolder() {
    KSCOPE_STATUS(run_to_end("git", {"init", "-q"}), 0);
    KSCOPE_STATUS(run_to_end("git", {"-c", "user.name=t", "-c", "user.email=t@example.com", "commit",
                                     "--allow-empty", "-m", "t"}),
                  0);
    KSCOPE_STATUS(quick_run({"copy", "--set", "n=8"}), 0);
    KSCOPE_CONTAINS(kernelscope({"show"}).out, run_to_end("git", {"rev-parse", "HEAD"}).out);
  }

  void importingAgainAddsOnlyWhatIsNew() {
    const std::string nights = "date,kernel,time\n2026-03-01,gemm,5\n2026-03-02,gemm,6\n";
    put_file("nights.csv", nights);
    const std::vector<std::string> command{"import", "nights.csv", "--store", "n.kscope",
                                           "--unit", "ms",         "--tags",  "gpu:h100"};
    KSCOPE_CONTAINS(kernelscope(command).err, "Added 2 runs");
    KSCOPE_CONTAINS(kernelscope(command).err, "Added 0 runs");
    put_file("nights.csv", nights + "2026-03-03,gemm,7\n");
    KSCOPE_CONTAINS(kernelscope(command).err, "Added 1 run to");
    const std::vector<Run> runs = read_store("n.kscope", "gpu=h100").value();
    QCOMPARE(runs.size(), 3U);
    QVERIFY(runs[2].results.at(0).time_ns == 7e6);
    QCOMPARE(kernelscope({"import"}).status, 2);
  }

  void importingAStoreCompletesItsExportedRows() {
    KSCOPE_STATUS(quick_run({"copy", "--store", "server.kscope", "--output", "h.csv"}), 0);
    KSCOPE_STATUS(kernelscope({"import", "h.csv", "--tags", "from:csv"}), 0);
    QVERIFY(latest_run().scopes.empty());
    KSCOPE_STATUS(kernelscope({"import", "server.kscope"}), 0);
    KSCOPE_STATUS(kernelscope({"import", "h.csv"}), 0);
    Run whole = read_store("server.kscope").value().at(0);
    whole.tags = {{"from", "csv"}};
    QVERIFY(read_store(default_store()).value() == std::vector{whole});
  }

  void compareGatesOnRegressions() {
    put_file("h.csv", "build,kernel,time_ms,std_ms,samples\nr1,a|b,1,0.01,50\nr2,a|b,1.2,0.01,50\n");
    const auto compare = [](Arguments more) {
      more.insert(more.begin(), {"compare", "h.csv@build=r1", "h.csv@build=r2"});
      return kernelscope(more);
    };
    QCOMPARE(rows(compare({"--format", "json"}))[0].toObject()["verdict"].toString(), "slower");
    KSCOPE_CONTAINS(compare({"--format", "markdown"}).out, "| a\\|b | 1.00 ms | 1.20 ms | +20.0 % |");
    KSCOPE_STATUS(compare({}), 0);
    KSCOPE_STATUS(compare({"--fail-on-regression"}), 1);
    KSCOPE_STATUS(compare({"--fail-on-regression", "--threshold", "25%"}), 0);
    KSCOPE_STATUS(compare({"--table", "timers"}), 2);
  }

  void abTellsSmallWorkFromLarge() {
    for (const char* size : {"64", "262144"})
      put_file(std::string(size) + ".txt", std::string("graph(%x : Float(") + size +
                                               ")):\n  %y : Tensor = aten::tanh(%x)\n  return (%y)\n");
    const Ended ended = kernelscope({"ab", "262144.txt", "64.txt", "--device", "cpu", "--format", "json"});
    KSCOPE_STATUS(ended, 0);
    QCOMPARE(rows(ended)[0].toObject()["verdict"].toString(), "faster");
    KSCOPE_STATUS(kernelscope({"ab", "copy"}), 2);
  }

  void historyNamesTheStepAndEditChangesRuns() {
    std::string nights = "date,driver,kernel,time_us\n";
    for (int day = 10; day < 22; ++day)
      nights.append("2026-03-")
          .append(std::to_string(day))
          .append(day < 16 ? ",550.54,k,10\n" : ",560.28,k,12\n");
    put_file("n.csv", nights);
    KSCOPE_STATUS(kernelscope({"import", "n.csv"}), 0);
    const QJsonObject step = rows(kernelscope({"history", "--changes", "--format", "json"}))[0].toObject();
    QCOMPARE(step["index"].toInt(), 6);
    QCOMPARE(step["cause"].toString(), "coincides with driver 550.54 → 560.28");

    KSCOPE_STATUS(kernelscope({"edit", "@latest", "--title", "last", "--untag", "driver"}), 0);
    QVERIFY(latest_run().title == "last" && latest_run().tags.empty());
    KSCOPE_STATUS(kernelscope({"edit", "@driver=550.54", "--delete"}), 2);
    KSCOPE_STATUS(kernelscope({"edit", "@driver=550.54", "--delete", "--yes"}), 0);
    QCOMPARE(read_store(default_store()).value().size(), 6U);
  }

  void aForeignMetricIsShownInItsOwnUnit() {
    put_file("rates.csv", "kernel,bandwidth (GB/s)\ncopy,900\n");
    KSCOPE_CONTAINS(kernelscope({"show", "rates.csv"}).out, "900 GB/s");
  }

  void everyCommandHasHelpWithExamples() {
    for (const std::string command :
         {"run", "show", "export", "import", "compare", "ab", "history", "edit", "list", "devices", "view"})
      KSCOPE_CONTAINS(kernelscope({command, "--help"}).out,
                      std::string("Examples:\n  kernelscope ").append(command));
    QVERIFY(kernelscope({"--version"}).out.starts_with("kernelscope 0."));
    KSCOPE_CONTAINS(kernelscope({"list"}).out, "lstm_cell");
    KSCOPE_CONTAINS(kernelscope({"list", "--operators"}).out, "aten::linear");
    QCOMPARE(rows(kernelscope({"devices", "--format", "json"})).last()[u"status"].toString(), "ready");
  }

  void programsNeedNoCudaLibraryToStart() {
    for (const char* program : {KSCOPE_BIN "/kernelscope", KSCOPE_BIN "/kernelscope-viewer"}) {
      const QString needs = QString::fromStdString(run_to_end("ldd", {program}).out);
      QVERIFY(needs.contains("libkscope"));
      QVERIFY2(!needs.contains(QRegularExpression("libcuda|libcublas|libnv|libopenblas")), qPrintable(needs));
    }
  }
};
KSCOPE_SUITE(CommandTest)

}  // namespace kscope::test

#include "command_test.moc"
