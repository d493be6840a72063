//! Saved queries as routes.

use super::request::{FORM, Incoming, Refusal};
use super::{State, pages};
use crate::export::AnswerFormat;
use crate::query::saved::{Form, Page};
use crate::worker::{Csv, Job, Text};
use axum::extract::Path;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;

pub async fn saved_query(server: State, Path(name): Path<String>, request: Incoming) -> Result<Response, Refusal> {
    if !request.body.is_empty() && request.media_type().as_deref() != Some(FORM) {
        return Err(Refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("send parameters in the URL, or as {FORM}")));
    }
    let is_format = |suffix: &str| {
        suffix == "html"
            || [Form::Rows, Form::Graph].into_iter().any(|form| AnswerFormat::named(suffix, form).is_some())
    };
    let (name, suffix) = name
        .rsplit_once('.')
        .filter(|(_, suffix)| is_format(suffix))
        .map_or((&*name, None), |(name, suffix)| (name, Some(suffix)));
    let mut wish = request.wish();
    wish.name = suffix.map(str::to_owned).or(wish.name);
    if wish.prefers_html(Form::Rows) {
        return server.dispatch(pages::page("form.html", Some(name.into()), &request)).await;
    }
    let text = Text::Saved { name: name.into(), file: None, arguments: request.arguments.clone(), paged: true };
    let (mut response, page) = server.dispatch_paged(Job::Query { text, wish, csv: Csv::DefusedAndMarked }).await?;
    if let Some(links) = page.and_then(|page| HeaderValue::from_str(&links(&request, page)).ok()) {
        response.headers_mut().insert(header::LINK, links);
    }
    Ok(response)
}

fn links(request: &Incoming, page: Page) -> String {
    let link = |(relation, number): (&str, usize)| {
        let others = request.arguments.iter().filter(|(name, _)| name != "page");
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(others)
            .append_pair("page", &number.to_string())
            .finish();
        format!("<{}?{query}>; rel=\"{relation}\"", request.public_address())
    };
    let relations = [
        page.has_next.then_some(("next", page.number + 1)),
        (page.number > 1).then_some(("prev", page.number - 1)),
        Some(("first", 1)),
    ];
    relations.into_iter().flatten().map(link).collect::<Vec<_>>().join(", ")
}

pub async fn openapi(server: State, request: Incoming) -> Result<Response, Refusal> {
    server.dispatch(Job::OpenApi { root: request.public_root() }).await
}
