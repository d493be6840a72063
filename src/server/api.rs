//! Saved queries and the report as routes.

use super::State;
use super::pages::{FAILURE_PAGE, FORM_PAGE, page};
use super::request::{FORM, Incoming, Refusal, bad_request};
use crate::export::{AnswerFormat, Wish};
use crate::query::saved::{Form, Page, Paging};
use crate::site::ReportRequest;
use crate::worker::{Csv, Job, Text};
use axum::extract::Path;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;

/// Formatting more references than this keeps a visitor waiting, so a served report offers them by a link.
const LISTED_AT_ONCE: &str = "1000";

/// The name, and the format that its suffix names.
fn name_and_format<'a>(path: &'a str, request: &Incoming) -> Result<(&'a str, Option<&'a str>), Refusal> {
    if !request.body.is_empty() && request.media_type().as_deref() != Some(FORM) {
        return Err(Refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("send parameters in the URL, or as {FORM}")));
    }
    let is_format =
        |suffix| [Form::Rows, Form::Graph].into_iter().any(|form| AnswerFormat::named(suffix, form).is_some());
    let parted = path.rsplit_once('.').filter(|(_, suffix)| is_format(suffix));
    Ok(parted.map_or((path, None), |(name, suffix)| (name, Some(suffix))))
}

pub async fn saved_query(server: State, Path(path): Path<String>, request: Incoming) -> Result<Response, Refusal> {
    let (name, suffix) = name_and_format(&path, &request)?;
    let mut wish = request.wish();
    wish.name = suffix.map(str::to_owned).or(wish.name);
    if wish.prefers_html(Form::Rows) {
        return server.show(page(FORM_PAGE, Some(name.into()), &request)).await;
    }
    let text =
        Text::Saved { name: name.into(), file: None, arguments: request.arguments.clone(), paging: Paging::AsSaved };
    let (mut response, head) = server.dispatch_with_head(Job::Query { text, wish, csv: Csv::DefusedAndMarked }).await?;
    if let Some(links) = head.page.and_then(|page| HeaderValue::from_str(&links(&request, page)).ok()) {
        response.headers_mut().insert(header::LINK, links);
    }
    Ok(response)
}

/// The whole answer, as a file.
pub async fn download(server: State, Path(path): Path<String>, request: Incoming) -> Result<Response, Refusal> {
    let (name, Some(suffix)) = name_and_format(&path, &request)? else {
        let formats: Vec<_> = AnswerFormat::all(Form::Rows).map(|(name, _)| name).collect();
        return Err(bad_request(format!("a download is NAME.EXT, where EXT is one of {}", formats.join(", "))));
    };
    let mut wish = Wish { accept: None, ..request.wish() };
    // Text has two formats.
    wish.name = wish.name.filter(|_| suffix == "txt").or_else(|| Some(suffix.into()));
    let arguments = request.arguments.clone();
    let text = Text::Saved { name: name.into(), file: None, arguments, paging: Paging::Never };
    match server.dispatch_with_head(Job::Query { text, wish, csv: Csv::DefusedAndMarked }).await {
        Ok((response, head)) => Ok(as_file(response, name, &head.extension)),
        Err(refusal) if request.is_from_browser() => {
            server.show_failure(page(FORM_PAGE, Some(name.into()), &request), refusal).await
        }
        Err(refusal) => Err(refusal),
    }
}

/// A page, or with `.xlsx` or `format=xlsx` a workbook.
pub async fn report(server: State, request: Incoming) -> Result<Response, Refusal> {
    let suffix = request.parts.uri.path().rsplit_once('.').map(|(_, suffix)| suffix.to_owned());
    let format = suffix.or(request.wish().name);
    let is_workbook = match format.as_deref() {
        None | Some("html") => false,
        Some("xlsx") => true,
        Some(other) => return Err(bad_request(format!("a report has no format {other:?}, only html and xlsx"))),
    };
    let mut arguments: Vec<_> = request.arguments.iter().filter(|(name, _)| name != "format").cloned().collect();
    if !is_workbook && request.values("listed").is_empty() {
        arguments.push(("listed".into(), LISTED_AT_ONCE.into()));
    }
    let job = Job::Report(ReportRequest { arguments, is_workbook, is_served: true, template: None });
    match server.dispatch_with_head(job).await {
        Ok((response, head)) => Ok(if is_workbook { as_file(response, "report", &head.extension) } else { response }),
        Err(refusal) if request.is_from_browser() => {
            server.show_failure(page(FAILURE_PAGE, None, &request), refusal).await
        }
        Err(refusal) => Err(refusal),
    }
}

pub fn as_file(mut response: Response, name: &str, extension: &str) -> Response {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_. ".contains(c), "_");
    if let Ok(disposition) = HeaderValue::from_str(&format!("attachment; filename=\"{plain}.{extension}\"")) {
        response.headers_mut().insert(header::CONTENT_DISPOSITION, disposition);
    }
    response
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
