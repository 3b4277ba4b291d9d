/** A question that code can await, while a dialog shows it. */
export class Prompt<Question, Answer> {
  question = $state.raw<Question>();
  #resolve: ((answer: Answer | undefined) => void) | undefined;

  /** Gives undefined if the dialog is dismissed. */
  ask(question: Question) {
    this.dismiss();
    this.question = question;
    return new Promise<Answer | undefined>((resolve) => (this.#resolve = resolve));
  }

  answer(answer: Answer | undefined) {
    this.#resolve?.(answer);
    [this.question, this.#resolve] = [undefined, undefined];
  }

  dismiss = () => this.answer(undefined);
}
