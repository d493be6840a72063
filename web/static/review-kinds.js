// How each suggest-* query's row is shown: a question, two sides, and facts as [label, left column, right column].

/** The label of a fact that need not agree between the sides. */
export const EXAMPLE = "A title";

const QUESTIONS = {
  preprint: "Is the first a preprint of the second?",
  erratum: "Is the first an erratum of the second?",
  author: "Is this author of one work that person?",
};

export const KINDS = {
  works: {
    question: "Are these one work?",
    sides: ["This work", "That work"],
    facts: [
      ["Title", "title", "objectTitle"],
      ["Authors", "authors", "objectAuthors"],
      ["Year", "year", "objectYear"],
      ["Place", "place", "objectPlace"],
    ],
  },
  references: {
    question: "Does this reference mean that work?",
    sides: ["The citing work", "The cited work"],
    facts: [
      ["Text", "reference", "objectTitle"],
      ["Authors", null, "objectAuthors"],
      ["Year", null, "objectYear"],
      ["Place", null, "objectPlace"],
    ],
  },
  people: {
    question: "Are these one person?",
    sides: ["This author", "That person"],
    facts: [
      ["Name", "name", "objectName"],
      ["Works", "works", "objectWorks"],
      [EXAMPLE, "title", "objectTitle"],
    ],
  },
  affiliations: {
    question: "Is every affiliation with this text at that institution?",
    sides: ["This text", "That institution"],
    facts: [
      ["Name", "subject", "objectName"],
      ["Country", null, "country"],
      ["Times signed", "catches", null],
      ["Also within", "alsoCatches", null],
      [EXAMPLE, "title", null],
    ],
  },
  organisations: {
    question: "Are these one organisation?",
    sides: ["This one", "That one"],
    facts: [
      ["Name", "name", "objectName"],
      ["Country", "country", "objectCountry"],
      ["Works", "works", "objectWorks"],
      [EXAMPLE, "title", null],
    ],
  },
  venues: {
    question: "Are these one journal or conference series?",
    sides: ["This one", "That one"],
    facts: [
      ["Name", "name", "objectName"],
      ["Years", "years", "objectYears"],
      ["Works", "works", "objectWorks"],
      [EXAMPLE, "title", "objectTitle"],
    ],
  },
};

export function questionOf(kind, row) {
  return QUESTIONS[row.action] ?? KINDS[kind].question;
}
