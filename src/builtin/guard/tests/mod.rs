mod examples;
mod files;
mod log;
mod place;
mod repositories;
mod settings;
