mod examples;
mod files;
mod place;
mod repositories;
mod settings;
