;; Prints, as JSON, what Eglot shows of a file before and after typing.  -*- lexical-binding: t -*-
;; usage: emacs -Q --batch -l CONFIG FILE -l emacs.el
(require 'eglot)

(defun wait-for (look)
  (with-timeout (60 (error "Nothing came of %S" look))
    (let (found)
      (while (not (setq found (funcall look))) (accept-process-output nil 0.1))
      found)))

(defun hints ()
  (mapconcat (lambda (overlay)
               (format "%d %s\n" (line-number-at-pos (overlay-start overlay))
                       (string-trim (or (overlay-get overlay 'before-string) (overlay-get overlay 'after-string)))))
             (seq-filter (lambda (overlay) (overlay-get overlay 'eglot--inlay-hint))
                         (overlays-in (point-min) (point-max)))))

(defun hints-once (pattern)
  ;; Idle timers and redisplay would do these, and batch mode has neither.
  (eglot--signal-textDocument/didChange)
  (eglot--update-hints-1 (point-min) (point-max))
  (wait-for (lambda () (and (string-match-p pattern (hints)) (hints)))))

;; Eglot drops a hover for a buffer that no window shows.
(switch-to-buffer (current-buffer))
(call-interactively #'eglot)
(wait-for #'eglot-managed-p)
(let ((opened (hints-once "Claude")) typed hover)
  (goto-char (point-min))
  (insert "// typed\n")
  (setq typed (hints-once "not saved"))
  (forward-line 1)
  (eglot-hover-eldoc-function (lambda (text &rest _) (setq hover text)))
  (princ (json-encode `(:opened ,opened :typed ,typed :hover ,(wait-for (lambda () hover))))))
