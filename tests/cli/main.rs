//! End-to-end tests of the `moot` command.

mod agreement;
mod codebook;
mod desk;
mod export;
mod faults;
mod import_items;
mod import_labels;
mod jury;
mod migration;
mod models;
mod packs;
mod phrase;
mod privacy;
mod published;
mod real_ollama;
mod report;
mod rooms;
mod sample;
mod serve;
mod servers;
mod study;
mod supervisor;
mod support;
mod thinkaloud;
mod trace_files;
mod trace_jury;
