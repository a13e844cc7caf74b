// Lays out a report's sentences. The types of their diagnostics' arguments select what is shown as code.
#pragma once

#include <span>

#include "gpucore/diagnostic.hpp"
#include "render/document.hpp"

namespace gpucore {

RichText layout_diagnostic(const Diagnostic& diagnostic);

/// `text` is a string field that was formatted from the `diagnostics` of `kind`, joined by `separator`. A field with
/// other contents, as in a report that an earlier release stored, is laid out as prose.
RichText layout_sentence(const std::string& text, std::span<const Diagnostic> diagnostics, DiagnosticKind kind,
                         std::string_view separator = " ");

/// The same for a field that has one string for each diagnostic of `kind`.
std::vector<RichText> layout_sentences(const std::vector<std::string>& texts, std::span<const Diagnostic> diagnostics,
                                       DiagnosticKind kind);

/// Replaces the style of every span.
RichText apply_style(RichText text, TextStyle style);

}  // namespace gpucore
