#include "apps/common/error.h"
#include "apps/common/files.h"
#include "apps/hmm/model_file.h"
#include "apps/hmm/tasks.h"

namespace mppasim::apps::hmm {
namespace {

struct Options {
  VariantChoice variants;
  ApiChoice api;
  std::vector<std::string> utterances;

  std::string word;
  std::string output;
  std::string firstGuess;
  std::string topology = "left-to-right";
  std::size_t states = 5;
  std::size_t iterations = 10;
  double ridge = 1e-3;

  std::vector<std::string> models;

  // The size of the demo's made-up input.
  std::size_t words = 3;
  std::size_t utterancesOfWord = 16;
  std::size_t frames = 40;
  std::size_t dimensions = 13;
};

Model guessModel(const Options& options, std::string word, const Corpus& corpus) {
  return initialModel(std::move(word), corpus, options.states,
                      options.topology == "full" ? Topology::Full : Topology::LeftToRight);
}

Model readModelFor(const std::string& path, const Corpus& corpus) {
  Model model = readModel(path);
  if (model.dimensions() != corpus.dimensions)
    throw Error("{} is for frames of {} features, but the utterances have {}", path,
                model.dimensions(), corpus.dimensions);
  return model;
}

void printTraining(const Training& training, const Corpus& corpus) {
  fmt::print("trained '{}' on {} frames: log-likelihood {:.4f} -> {:.4f}\n", training.model.word,
             corpus.frames(), training.logLikelihoods.front(), training.logLikelihoods.back());
}

void printVerdict(const Recogniser& recogniser) {
  fmt::print("self-check passed: every step agrees with double precision\n");
  printTimes(recogniser.variants());
}

void train(const Options& options) {
  checkWord(options.word);
  const Corpus corpus = readCorpus(options.utterances);
  Model first = options.firstGuess.empty() ? guessModel(options, options.word, corpus)
                                           : readModelFor(options.firstGuess, corpus);
  first.word = options.word;
  OutputFile output(options.output, options.utterances);

  Recogniser recogniser(options.variants, options.api);
  const Training training = recogniser.train(first, corpus, options.iterations, options.ridge);
  output.commit(formatModel(training.model));

  for (std::size_t i = 1; i < training.logLikelihoods.size(); ++i)
    fmt::print("iteration {}: log-likelihood {:.4f}\n", i, training.logLikelihoods[i]);
  printTraining(training, corpus);
  printVerdict(recogniser);
}

void recognise(const Options& options) {
  const Corpus corpus = readCorpus(options.utterances);
  std::vector<Model> models;
  models.reserve(options.models.size());
  for (const std::string& path : options.models)
    models.push_back(readModelFor(path, corpus));

  Recogniser recogniser(options.variants, options.api);
  const std::vector<Recognition> results = recogniser.recognise(models, corpus);
  for (std::size_t u = 0; u < results.size(); ++u)
    fmt::print("{}: {} (log-likelihood {:.4f})\n", options.utterances[u],
               models[results[u].model].word, results[u].logLikelihood);
  printVerdict(recogniser);
}

void demo(const Options& options) {
  Recogniser recogniser(options.variants, options.api);
  Random random;
  std::vector<Model> models;
  Corpus unheard;
  for (std::size_t index = 0; index < options.words; ++index) {
    const SyntheticWord word(options.dimensions, random);
    Corpus corpus;
    for (std::size_t u = 0; u < options.utterancesOfWord; ++u) {
      word.speak(corpus, options.frames, random);
      word.speak(unheard, options.frames, random);
    }
    const Model first = guessModel(options, fmt::format("word {}", index + 1), corpus);
    const Training training = recogniser.train(first, corpus, options.iterations, options.ridge);
    printTraining(training, corpus);
    models.push_back(training.model);
  }

  const std::vector<Recognition> results = recogniser.recognise(models, unheard);
  std::size_t right = 0;
  for (std::size_t u = 0; u < results.size(); ++u)
    right += results[u].model == u / options.utterancesOfWord ? 1 : 0;
  fmt::print("recognised {} of {} new utterances\n", right, results.size());
  printVerdict(recogniser);
}

/// Returns the options that shape the first guess.
std::array<Option, 2> addTrainingOptions(Command command, Options& options) {
  command.count("--iterations", options.iterations, 0, 10000, "Steps of training");
  command.number("--ridge", options.ridge, 1e-4, 1,
                 "Share of each feature's variance that is added to every state's");
  options.variants.addTo(command);
  options.api.addTo(command);
  return {command.count("--states", options.states, 1, maxStates, "Hidden states"),
          command.choice("--topology", options.topology, {"left-to-right", "full"},
                         "Which transitions are possible")};
}

void defineTrain(Command command, Options& options) {
  command.files("utterances", options.utterances, "Examples of the word").required();
  command.text("-w,--word", options.word, "What recognition calls the word").required();
  command.file("-o,--output", options.output, "Where to write the model").required();
  const Option guess = command.file("--from", options.firstGuess, "A model to continue from");
  for (Option shaping : addTrainingOptions(command, options))
    shaping.excludes(guess);
  command.action([&] { train(options); });
}

void defineRecognise(Command command, Options& options) {
  command.files("-m,--models", options.models, "A model for each word").required();
  command.files("-i,--input", options.utterances, "The utterances").required();
  options.variants.addTo(command);
  options.api.addTo(command);
  command.action([&] { recognise(options); });
}

void defineDemo(Command command, Options& options) {
  command.count("--words", options.words, 1, 1000, "Size of the vocabulary");
  command.count("--utterances", options.utterancesOfWord, 1, 1 << 16,
                "Examples of each word, for training and again for recognition");
  command.count("--frames", options.frames, 1, 1 << 20, "Mean length of an utterance");
  command.count("--dimensions", options.dimensions, 1, maxDimensions, "Features in a frame");
  addTrainingOptions(command, options);
  command.action([&] { demo(options); });
}

void define(Command command, Options& options) {
  defineTrain(command.subcommand("train", "Train the model of one word"), options);
  defineRecognise(command.subcommand("recognise", "Find each utterance's most likely word"),
                  options);
  defineDemo(command.subcommand("demo", "Train and recognise made-up words"), options);
  command.footer(R"(An utterance is a text file with a row of features for each frame.

Example: hmm train --word yes -o yes.hmm yes/*.csv
         hmm train --word no -o no.hmm no/*.csv
         hmm recognise --models yes.hmm no.hmm --input unknown.csv)");
}

} // namespace
} // namespace mppasim::apps::hmm

int main(int argc, char** argv) {
  return mppasim::apps::runApp("hmm",
                               "Recognises isolated words with hidden Markov models, with OpenCL.",
                               argc, argv, mppasim::apps::hmm::define);
}
